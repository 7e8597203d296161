#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "superagent/os/stream.hpp"

namespace superagent::proxy {

// A secret that jobs use without seeing it.
struct Credential {
  std::string upstream;  // "https://host[:port][/prefix]"; http only on loopback.
  std::string secret;
  std::string header = "Authorization";
  std::string prefix = "Bearer ";  // Put before the secret in the header.
  std::vector<std::string> methods{"GET", "HEAD"};
  std::vector<std::string> paths{"/"};  // Prefixes below `upstream`, by whole segments.
};

struct Access {
  std::vector<std::string> hosts;  // "host", "*.domain" or "address:port".
  bool any_public_host = false;
  // Told the entry that the operator would have to add to `hosts`.
  std::function<void(const std::string& host)> on_refusal;
  // If set, the other entries of `hosts` are a model's word, and count only for public hosts.
  std::optional<std::vector<std::string>> vouched_hosts;
};

// Fails, naming the cause, unless `entry` can stand in Access::hosts.
Result<> check_host_entry(const std::string& entry);

// Fails, naming the cause, if the proxy could not use `credential`.
Result<> check_credential(const Credential& credential);

// The only way out of a sandbox. Each call serves one connection until either side ends it,
// or the Proxy is destroyed.
class Proxy {
 public:
  virtual ~Proxy() = default;

  // An HTTP proxy: CONNECT and absolute-form requests.
  virtual void serve(os::StreamPtr client, Access access) = 0;
  // A plain HTTP server that adds the named credential and forwards to its upstream.
  virtual void serve_credential(os::StreamPtr client, const std::string& name) = 0;
};

// Reads the operator's http_proxy, https_proxy, no_proxy and certificates from the environment.
std::unique_ptr<Proxy> make_proxy(os::Loop& loop, std::map<std::string, Credential> credentials);

}  // namespace superagent::proxy
