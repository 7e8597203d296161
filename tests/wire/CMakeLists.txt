superagent_test(wire)
