#pragma once

#include "config/config.hpp"
#include "superagent/adapters/mcp/mcp.hpp"

namespace superagent::app {

struct ToolServerConfig {
  mcp::ServerOptions options;
  SecretName token;
  std::vector<SecretName> secrets;
};

struct ToolServersSetup {
  std::map<std::string, ToolServerConfig> servers;
};

}  // namespace superagent::app
