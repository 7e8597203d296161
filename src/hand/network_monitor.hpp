#pragma once

#include <bitset>
#include <map>

#include "gateway.hpp"
#include "system.hpp"

namespace superagent::hand {

// Notes what jobs try to reach in vain without the proxy: names that they look up, and loopback
// ports at which nothing listens. It only watches, so a sandbox's own traffic is as it would be.
class NetworkMonitor {
 public:
  // `socket_helper` is from start_socket_helper. If the kernel denies it the sockets, nothing is
  // noted.
  explicit NetworkMonitor(Descriptor socket_helper);

  int handshakes() const { return handshakes_.get(); }
  int lookups() const { return lookups_.get(); }
  void read_handshakes();
  void answer_lookups();

  // Each a "name" or an "address:port".
  std::vector<std::string> missed_since(Clock::time_point start);

 private:
  struct Miss {
    Clock::time_point at;
    std::uint16_t port = 0;
  };

  void note(std::string target, std::uint16_t port);

  Descriptor handshakes_;
  Descriptor lookups_;
  std::map<std::string, Miss> misses_;
  std::bitset<65536> served_;  // Ports that the sandbox has answered at some time.
};

// Nothing in a sandbox has the privilege to open a NetworkMonitor's sockets. This starts a process
// that stays outside, opens them for the holder of the result, and exits. With `forwards`, one
// stays as their gateway. With `low_ports`, it lets the sandbox listen below port 1024.
Descriptor start_socket_helper(const std::vector<Forward>& forwards, bool low_ports);

}  // namespace superagent::hand
