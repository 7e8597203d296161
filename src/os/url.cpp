#include "superagent/os/url.hpp"

#include <algorithm>
#include <boost/url/pct_string_view.hpp>
#include <charconv>

#include "superagent/base/text.hpp"
#include "superagent/os/address.hpp"

namespace superagent::os {
namespace {

bool is_host_name(const std::string& name) {
  return !name.empty() && name.size() <= 253 && !("." + name + ".").contains("..") &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
}

}  // namespace

bool is_web_port(int port) { return port == 80 || port == 443; }

std::string Host::authority() const {
  return (name.contains(':') ? "[" + name + "]" : name) +
         (port == 0 ? "" : ":" + std::to_string(port));
}

std::string Host::entry() const { return Host{name, is_web_port(port) ? 0 : port}.authority(); }

// Not Boost.URL: version 1.81 rejects names that begin like an address, such as "1.2.3.4.example".
std::optional<Host> parse_host(std::string_view text) {
  Host host;
  if (const auto colon = text.rfind(':'); colon != text.npos && !text.ends_with(']')) {
    const auto parsed = std::from_chars(text.begin() + colon + 1, text.end(), host.port);
    if (parsed.ptr != text.end() || host.port < 1 || host.port > 65535) return std::nullopt;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) {
    host.name = canonical_address(std::string{text.substr(1, text.size() - 2)}).value_or("");
    return host.name.contains(':') ? std::optional{host} : std::nullopt;
  }
  host.name = lowercase(text.substr(0, text.size() - (text.ends_with('.') ? 1 : 0)));
  return is_host_name(host.name) ? std::optional{host} : std::nullopt;
}

// Only the authority is parsed: real clients send paths and queries that RFC 3986 forbids.
std::optional<Url> parse_url(std::string_view text) {
  const bool tls = equal_ignoring_case(text.substr(0, 8), "https://");
  if (!tls && !equal_ignoring_case(text.substr(0, 7), "http://")) return std::nullopt;
  text.remove_prefix(tls ? 8 : 7);
  const auto end = std::min(text.find_first_of("/?#"), text.size());
  const auto start = text.substr(0, end).rfind('@') + 1;
  const auto host = parse_host(text.substr(start, end - start));
  const auto login = boost::urls::make_pct_string_view(text.substr(0, start == 0 ? 0 : start - 1));
  if (!host || !login) return std::nullopt;

  Url url{.tls = tls, .host = *host, .authority = host->authority()};
  if (host->port == 0) url.host.port = tls ? 443 : 80;
  url.login = login->decode();
  if (start > 0 && !url.login.contains(':')) url.login += ':';
  url.target = text.substr(end);
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  return url;
}

bool bypasses_proxy(const std::string& no_proxy, const Host& host) {
  std::string list = no_proxy;
  std::ranges::replace(list, ' ', ',');
  return std::ranges::any_of(split(list, ','), [&](const std::string& item) {
    if (item == "*" || in_network(host.name, item) || canonical_address(item) == host.name) {
      return true;
    }
    const auto domain =
        parse_host(item.substr(std::min(item.find_first_not_of("*."), item.size())));
    return domain && (domain->port == 0 || domain->port == host.port) &&
           ("." + host.name).ends_with("." + domain->name);
  });
}

}  // namespace superagent::os
