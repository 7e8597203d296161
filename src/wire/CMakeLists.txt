superagent_module(wire)
