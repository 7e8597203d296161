superagent_module(git USES ports os LIBRARIES OpenSSL::Crypto)
