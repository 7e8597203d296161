superagent_test(acp)
