superagent_module(engine USES store ports)
