superagent_module(proxy USES os)
