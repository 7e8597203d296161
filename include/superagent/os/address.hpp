#pragma once

#include <optional>
#include <string>

namespace superagent::os {

// The one spelling of a numeric IPv4 or IPv6 address; none for anything else.
std::optional<std::string> canonical_address(const std::string& text);

// `network` is like "10.0.0.0/8". An IPv4 address and its IPv6-mapped form are the same.
bool in_network(const std::string& address, const std::string& network);

// Whether the numeric `address` belongs to the public internet.
bool is_public_address(const std::string& address);

}  // namespace superagent::os
