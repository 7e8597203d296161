superagent_module(os USES base)
