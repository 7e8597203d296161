superagent_module(github USES ports os git)
