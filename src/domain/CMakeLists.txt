find_package(date REQUIRED)
superagent_module(domain USES base LIBRARIES date::date-tz)
