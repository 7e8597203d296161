superagent_test(calendar)
