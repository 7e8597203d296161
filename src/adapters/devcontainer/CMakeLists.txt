superagent_module(devcontainer USES base)
