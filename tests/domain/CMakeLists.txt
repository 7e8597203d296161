superagent_test(domain)
