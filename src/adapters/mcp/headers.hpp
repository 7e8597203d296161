#pragma once

#include <map>
#include <string>

#include "superagent/base/error.hpp"
#include "superagent/base/json_fwd.hpp"
#include "superagent/os/http.hpp"

// Over HTTP, the current protocol repeats parts of a request in headers, for gateways to read.
namespace superagent::mcp {

// As it is if a header can hold that, and else in base64.
std::string header_value(const std::string& text);

// A JSON pointer into the arguments, by header name in lower case.
using Mirrored = std::map<std::string, std::string>;

// What a tool's schema marks with `x-mcp-header`. Fails if a mark breaks the protocol's rules.
Result<Mirrored> mirrored_arguments(const Json& schema);
os::Headers argument_headers(const Mirrored& mirrored, const Json& arguments);

}  // namespace superagent::mcp
