#include "route.hpp"

#include <fmt/core.h>

#include "superagent/base/text.hpp"

namespace superagent::proxy {

Refusal refuse_host(const Host& host, std::string_view why) {
  return {403,
          fmt::format("{0} {1}. The operator can add \"{0}\" to `network` in superagent's config.",
                      host.entry(), why),
          host.entry()};
}

void erase_connection_headers(os::HttpHead& head) {
  // Each erasure is a pass over all the fields, so a hostile list is cut short.
  for (const std::string& name : split(head.get("Connection").substr(0, 256), ',')) {
    head.erase(trim(name));
  }
  for (const char* name :
       {"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Authenticate",
        "TE", "Trailer", "Upgrade", "Expect", "Transfer-Encoding", "Content-Length"}) {
    head.erase(name);
  }
}

Route route_to(const Url& url, bool public_only, os::HttpHead request) {
  erase_connection_headers(request);
  request.erase("Host");
  request.fields.emplace(request.fields.begin(), "Host", url.authority);
  request.target = url.target;
  using enum os::Destination::Use;
  return {{url.host, public_only, url.tls ? https : http}, std::move(request)};
}

Routed route_by_access(const Access& access, os::HttpHead request) {
  const auto url = request.method == "CONNECT" ? std::nullopt : parse_url(request.target);
  std::optional<Host> host;
  if (url) host = url->host;
  if (request.method == "CONNECT") host = parse_host(request.target);
  if (!host || host->port == 0) {
    return std::unexpected{
        Refusal{400, "This is a proxy. Send CONNECT host:port, or a whole http or https URL."}};
  }
  const Permission permission = permission_for(access, *host);
  if (permission == Permission::none) {
    return std::unexpected{refuse_host(*host, "is not allowed in this sandbox")};
  }
  const bool public_only = permission == Permission::if_public;
  if (url) return route_to(*url, public_only, std::move(request));
  return Route{{*host, public_only}};
}

}  // namespace superagent::proxy
