superagent_test(base)
