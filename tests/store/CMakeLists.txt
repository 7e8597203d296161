superagent_test(store)
