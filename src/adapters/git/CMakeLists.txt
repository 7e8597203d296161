superagent_module(git USES ports os)
