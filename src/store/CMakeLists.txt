superagent_module(store USES domain)
