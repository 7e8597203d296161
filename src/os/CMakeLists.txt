find_package(CURL 7.87 REQUIRED)
superagent_module(os USES base LIBRARIES Boost::headers CURL::libcurl OpenSSL::SSL Threads::Threads)
