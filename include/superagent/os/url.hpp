#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace superagent::os {

struct Host {
  std::string name;  // Lower case, with no final dot or brackets. May be a numeric address.
  int port = 0;      // Zero if none was given.

  std::string authority() const;
  // As a list of allowed hosts has it: without port 80 or 443.
  std::string entry() const;
};

// "name", "name:port" or "[address]:port".
std::optional<Host> parse_host(std::string_view text);

bool is_web_port(int port);

struct Url {
  bool tls = false;
  Host host;              // Always with a port.
  std::string authority;  // For the Host header.
  std::string login;      // "user:password", decoded.
  std::string target;     // Path and query, untouched.
};

// http or https.
std::optional<Url> parse_url(std::string_view text);

// `no_proxy` is a list as curl takes it: "*", domains, addresses and networks; also with a port.
bool bypasses_proxy(const std::string& no_proxy, const Host& host);

}  // namespace superagent::os
