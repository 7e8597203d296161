superagent_module(chat USES ports os LIBRARIES Boost::url)
