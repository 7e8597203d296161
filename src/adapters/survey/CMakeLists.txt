superagent_module(survey USES domain os)
