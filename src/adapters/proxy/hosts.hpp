#pragma once

#include <optional>
#include <string>

#include "superagent/adapters/proxy/proxy.hpp"

namespace superagent::proxy {

struct Host {
  std::string name;  // Lower case, with no final dot or brackets. May be a numeric address.
  int port = 0;      // Zero if none was given.

  std::string authority() const;
  // How Access::hosts would list it.
  std::string entry() const;
};

// "name", "name:port" or "[address]:port".
std::optional<Host> parse_host(std::string_view text);

struct Url {
  bool tls = false;
  Host host;              // Always with a port.
  std::string authority;  // For the Host header.
  std::string login;      // "user:password", decoded.
  std::string target;     // Path and query, untouched.
};

// http or https.
std::optional<Url> parse_url(std::string_view text);

enum class Permission {
  none,
  if_public,  // By a wildcard or `any_public_host`.
  listed,     // Wherever it resolves to.
};

Permission permission_for(const Access& access, const Host& host);

// `no_proxy` is a list as curl takes it: "*", domains, addresses and networks; also with a port.
bool bypasses_proxy(const std::string& no_proxy, const Host& host);

}  // namespace superagent::proxy
