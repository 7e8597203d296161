superagent_module(rpc USES os)
