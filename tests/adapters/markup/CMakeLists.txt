superagent_test(markup)
