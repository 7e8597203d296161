superagent_module(kubernetes USES machine)
