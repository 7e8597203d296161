#include "superagent/os/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace superagent::os {
namespace {

// IPv6; an IPv4 address in its mapped form.
using Bytes = std::array<unsigned char, 16>;

// From IANA's registries of special-purpose addresses, and Azure's host agent.
constexpr std::array special_networks{
    "0.0.0.0/8",      "10.0.0.0/8",    "100.64.0.0/10",   "127.0.0.0/8",    "168.63.129.16/32",
    "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",    "192.0.2.0/24",   "192.88.99.0/24",
    "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
    "2001::/23",      "2001:db8::/32", "3fff::/20"};

std::optional<Bytes> parse(const std::string& text) {
  Bytes bytes{};
  const std::string v6 = text.contains(':') ? text : "::ffff:" + text;
  if (!text.contains(':') && !text.contains('.')) return std::nullopt;
  if (::inet_pton(AF_INET6, v6.c_str(), bytes.data()) != 1) return std::nullopt;
  return bytes;
}

std::string format(int family, const unsigned char* bytes) {
  char text[INET6_ADDRSTRLEN];
  return ::inet_ntop(family, bytes, text, sizeof text);
}

}  // namespace

std::optional<std::string> canonical_address(const std::string& text) {
  const auto bytes = parse(text);
  if (!bytes) return std::nullopt;
  return text.contains(':') ? format(AF_INET6, bytes->data()) : text;
}

bool in_network(const std::string& address, const std::string& network) {
  const auto slash = network.find('/');
  const auto bytes = parse(address);
  const auto base = parse(network.substr(0, slash));
  if (!bytes || !base || slash == std::string::npos) return false;
  unsigned char length = 0;
  const char* end = network.data() + network.size();
  if (std::from_chars(network.data() + slash + 1, end, length).ec != std::errc{}) return false;
  const int bits = std::min(128, length + (network.contains(':') ? 0 : 96));
  for (int bit = 0; bit < bits; ++bit) {
    if (((*bytes)[bit / 8] ^ (*base)[bit / 8]) & (0x80 >> bit % 8)) return false;
  }
  return true;
}

bool is_public_address(const std::string& address) {
  const auto bytes = parse(address);
  if (!bytes) return false;
  const auto within = [&](const char* network) { return in_network(address, network); };
  // NAT64 and 6to4 lead to the IPv4 address inside them.
  if (within("64:ff9b::/96")) return is_public_address(format(AF_INET, bytes->data() + 12));
  if (within("2002::/16")) return is_public_address(format(AF_INET, bytes->data() + 2));
  return (within("0.0.0.0/0") || within("2000::/3")) &&
         std::ranges::none_of(special_networks, within);
}

}  // namespace superagent::os
