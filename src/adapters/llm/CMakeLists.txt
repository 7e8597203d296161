superagent_module(llm USES ports os)
