#pragma once

#include "superagent/base/json_fwd.hpp"

namespace superagent::mcp {

// A tool's schema without what model providers are known to reject, since they then reject the
// whole request. It may admit more than the original, which the server still enforces.
Json portable_schema(const Json& schema);

}  // namespace superagent::mcp
