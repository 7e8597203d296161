#pragma once

#include <string>
#include <vector>

#include "superagent/os/stream.hpp"

namespace superagent::os {

// The numeric addresses of `host`.
void resolve(Loop& loop, const std::string& host, Done<std::vector<std::string>> done);

// `address` is numeric, so this makes no lookup.
void connect(Loop& loop, const std::string& address, int port, Duration timeout,
             Done<StreamPtr> done);

}  // namespace superagent::os
