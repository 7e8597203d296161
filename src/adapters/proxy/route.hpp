#pragma once

#include "hosts.hpp"
#include "superagent/os/dialer.hpp"
#include "superagent/os/http_message.hpp"

namespace superagent::proxy {

// Our own answer to a request.
struct Refusal {
  int status;
  std::string text;
  std::string host_to_list;  // Set if adding it to `network` would help.
};

// Where a request goes, and in what form.
struct Route {
  os::Destination destination;
  os::HttpHead request;  // With no framing or connection headers.
  std::string secret;    // Must not come back.
};

using Routed = std::expected<Route, Refusal>;

Routed route_by_access(const Access& access, os::HttpHead request);
Routed route_with_credential(const Credential& credential, os::HttpHead request);

Refusal refuse_host(const Host& host, std::string_view why);

// `request` for `url`, without what only concerned the connection that it came on.
Route route_to(const Url& url, bool public_only, os::HttpHead request);
void erase_connection_headers(os::HttpHead& head);

// Whether `target` is below one of `prefixes`, however a server might decode it.
bool path_is_allowed(std::string_view target, const std::vector<std::string>& prefixes);

}  // namespace superagent::proxy
