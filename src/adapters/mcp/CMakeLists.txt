superagent_module(mcp USES ports os rpc LIBRARIES OpenSSL::Crypto)
set_source_files_properties(connection.cpp PROPERTIES
                            COMPILE_DEFINITIONS SUPERAGENT_VERSION="${PROJECT_VERSION}")
