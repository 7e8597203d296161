superagent_test(app)
