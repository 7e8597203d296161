#pragma once

#include <string>
#include <vector>

namespace superagent::hand {

// The first of these "address:port" that takes a connection, or nothing. The cluster's own API and
// name servers are tried too.
std::string first_reachable(std::vector<std::string> addresses);

}  // namespace superagent::hand
