#pragma once

#include <array>

namespace superagent::rpc {

// The versions of MCP that begin with `initialize`, newest first.
inline constexpr std::array older_mcp_versions{"2025-11-25", "2025-06-18", "2025-03-26",
                                               "2024-11-05"};

}  // namespace superagent::rpc
