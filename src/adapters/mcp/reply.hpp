#pragma once

#include "superagent/base/json_fwd.hpp"
#include "superagent/ports/tools.hpp"

namespace superagent::mcp {

// The result of `tools/call` as a model is shown it, with secrets masked and about `room` bytes of
// text at most.
Result<ToolReply> reply_of(const Json& result, std::size_t room);

}  // namespace superagent::mcp
