superagent_test(mail)
