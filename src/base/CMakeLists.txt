find_package(spdlog REQUIRED)
superagent_module(base USES Boost::headers fmt::fmt nlohmann_json::nlohmann_json
                  LIBRARIES spdlog::spdlog OpenSSL::Crypto)
