superagent_test(github OpenSSL::Crypto)
