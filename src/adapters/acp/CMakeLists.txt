superagent_module(acp USES llm machine rpc)
