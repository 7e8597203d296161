superagent_test(machine)
add_dependencies(machine_test superagent-hand)
