superagent_test(proxy)
