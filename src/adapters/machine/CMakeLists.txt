superagent_module(machine USES ports os devcontainer git proxy wire)
