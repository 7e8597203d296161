superagent_test(survey)
