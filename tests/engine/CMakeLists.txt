superagent_test(engine test_fakes)
