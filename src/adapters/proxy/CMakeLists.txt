superagent_module(proxy USES os LIBRARIES Boost::url)
