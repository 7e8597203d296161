superagent_test(rpc)
