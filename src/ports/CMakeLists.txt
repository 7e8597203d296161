superagent_module(ports USES domain)
