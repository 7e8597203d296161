superagent_module(machine USES ports os proxy wire)
