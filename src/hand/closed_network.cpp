#include "closed_network.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstdlib>
#include <sstream>

#include "system.hpp"

namespace superagent::hand {
namespace {

// Many times what an answer takes within a cluster.
constexpr auto time_to_answer = 300ms;

// None if it has failed already.
Descriptor begin_connecting(const std::string& address) {
  const auto colon = address.rfind(':');
  auto host = address.substr(0, colon);
  std::erase_if(host, [](char each) { return each == '[' || each == ']'; });
  const auto port = htons(std::atoi(address.c_str() + colon + 1));
  sockaddr_in four{.sin_family = AF_INET, .sin_port = port};
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = port};
  const bool is_four = ::inet_pton(AF_INET, host.c_str(), &four.sin_addr) == 1;
  if (!is_four && ::inet_pton(AF_INET6, host.c_str(), &six.sin6_addr) != 1)
    die(address + " is no address");
  Descriptor socket{
      ::socket(is_four ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  if (!socket && errno != EAFNOSUPPORT) die(with_errno("cannot test the network"));
  const int result = is_four
                         ? ::connect(socket.get(), reinterpret_cast<sockaddr*>(&four), sizeof four)
                         : ::connect(socket.get(), reinterpret_cast<sockaddr*>(&six), sizeof six);
  return result == 0 || errno == EINPROGRESS ? std::move(socket) : Descriptor{};
}

// The first address of each of our subnets, which a bridge gives to the node.
std::vector<std::string> gateways() {
  ifaddrs* interfaces = nullptr;
  require(::getifaddrs(&interfaces), "list the network's interfaces");
  const auto number_of = [](const sockaddr* address) {
    return ntohl(reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr);
  };
  std::vector<std::string> found;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & IFF_LOOPBACK) != 0)
      continue;
    const auto mask = number_of(each->ifa_netmask);
    if (~mask > 1) found.emplace_back(::inet_ntoa({htonl((number_of(each->ifa_addr) & mask) + 1)}));
  }
  ::freeifaddrs(interfaces);
  return found;
}

}  // namespace

std::string first_reachable(std::vector<std::string> addresses) {
  // Without a route to a server of the node's, that may still be reached there.
  for (const auto& address : std::vector{addresses}) {
    for (const auto& gateway : gateways())
      addresses.push_back(gateway + address.substr(address.rfind(':')));
  }
  const char* api = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (api != nullptr && port != nullptr) addresses.push_back(std::string{api} + ":" + port);
  std::istringstream resolver{read_path("/etc/resolv.conf")};
  for (std::string word; resolver >> word;) {
    if (word == "nameserver" && resolver >> word && !word.contains('%'))
      addresses.push_back(word + ":53");
  }

  std::vector<Descriptor> sockets;
  for (const auto& address : addresses) sockets.push_back(begin_connecting(address));
  const auto deadline = Clock::now() + time_to_answer;
  for (std::size_t index = 0; index < sockets.size(); ++index) {
    if (!sockets[index]) continue;
    pollfd interest{sockets[index].get(), POLLOUT, 0};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    ::poll(&interest, 1, static_cast<int>(std::max(left, 0ms).count()));
    if (interest.revents == POLLOUT) return addresses[index];
  }
  return {};
}

}  // namespace superagent::hand
