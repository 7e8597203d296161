find_package(tomlplusplus REQUIRED)
superagent_module(survey USES domain os LIBRARIES devcontainer tomlplusplus::tomlplusplus)
