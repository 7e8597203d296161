superagent_test(git)
