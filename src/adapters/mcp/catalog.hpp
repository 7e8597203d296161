#pragma once

#include <string>
#include <vector>

#include "headers.hpp"
#include "superagent/adapters/mcp/mcp.hpp"

namespace superagent::mcp {

// With a worker's own tools, this stays within the 128 that some providers allow.
inline constexpr std::size_t max_tools = 100;

struct Tool {
  ToolSpec spec;
  std::string own_name;
  Mirrored mirrored;
};

// A server's allowed tools, as models are shown them.
struct Catalog {
  std::vector<Tool> tools;         // Sorted, so that the server's order does not matter.
  std::vector<std::string> flaws;  // Sentences for the operator.
};

// `listed` is the server's list, which may hold anything.
Catalog make_catalog(const std::string& server, const ServerOptions& options, const Json& listed);

}  // namespace superagent::mcp
