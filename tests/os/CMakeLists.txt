superagent_test(os)
