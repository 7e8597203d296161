#include "hosts.hpp"

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/os/address.hpp"

namespace superagent::proxy {
namespace {

struct Entry {
  Host host;
  bool wildcard;

  bool covers(const Host& other) const {
    if (host.port == 0 ? !os::is_web_port(other.port) : host.port != other.port) return false;
    return wildcard ? other.name.ends_with("." + host.name) : other.name == host.name;
  }
};

std::optional<Entry> parse_entry(std::string_view text) {
  text = trim(text);
  const bool wildcard = text.starts_with("*.");
  const auto host = parse_host(text.substr(wildcard ? 2 : 0));
  if (!host || (wildcard && os::canonical_address(host->name))) return std::nullopt;
  return Entry{*host, wildcard};
}

}  // namespace

Result<> check_host_entry(const std::string& entry) {
  if (parse_entry(entry)) return {};
  return refuse("\"" + first_words(entry, 300) + "\" is not a host.",
                "Write \"example.com\", \"*.example.com\" or \"example.com:8080\", with no scheme "
                "or path, and an IPv6 address in brackets.");
}

Permission permission_for(const Access& access, const Host& host) {
  bool if_public = access.any_public_host;
  for (const std::string& text : access.hosts) {
    const auto entry = parse_entry(text);
    if (!entry || !entry->covers(host)) continue;
    const bool vouched =
        !access.vouched_hosts || std::ranges::count(*access.vouched_hosts, text) > 0;
    if (vouched && !entry->wildcard) return Permission::listed;
    if_public = true;
  }
  return if_public ? Permission::if_public : Permission::none;
}

}  // namespace superagent::proxy
