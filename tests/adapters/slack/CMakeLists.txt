superagent_test(slack)
