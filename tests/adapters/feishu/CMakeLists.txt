superagent_test(feishu)
