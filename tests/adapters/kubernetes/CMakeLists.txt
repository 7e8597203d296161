superagent_test(kubernetes)
