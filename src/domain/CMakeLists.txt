superagent_module(domain USES base)
