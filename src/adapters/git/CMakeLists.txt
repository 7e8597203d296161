find_package(LibArchive REQUIRED)
superagent_module(git USES ports os skills markup LIBRARIES OpenSSL::Crypto LibArchive::LibArchive)
