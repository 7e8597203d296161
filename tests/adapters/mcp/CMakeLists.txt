superagent_test(mcp)
