#pragma once

#include <cstdint>

#include "system.hpp"

namespace superagent::hand {

// A server that a folder's owner lets jobs reach. Inside, its name leads to `address`, on loopback.
struct Forward {
  std::string host;
  std::int64_t port = 0;
  std::string address;
};

// Outside the sandbox: joins each connection to a listener inside with that forward's server.
[[noreturn]] void serve_gateway(const std::vector<Forward>& forwards,
                                const std::vector<Descriptor>& listeners);

// Inside a sandbox: joins standard input and output with a port of 127.0.0.1. Gives an exit code.
int join_port(std::int64_t port);

}  // namespace superagent::hand
