superagent_module(git USES ports os skills LIBRARIES OpenSSL::Crypto)
