superagent_test(skills)
