#include "gateway.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "relay.hpp"

namespace superagent::hand {
namespace {

// A static program cannot load the system's resolvers, so it asks one that can.
Descriptor dial(const Forward& forward) {
  if (forward.host == forward.address) return connect_to({forward.host, forward.port});
  std::FILE* answers = ::popen(("getent ahosts " + forward.host).c_str(), "r");
  char address[64];
  char type[16];
  while (answers != nullptr && std::fscanf(answers, "%63s %15s%*[^\n]", address, type) == 2) {
    if (std::string_view{type} != "STREAM") continue;
    if (auto server = connect_to({address, forward.port})) return server;
  }
  return {};
}

void copy(const Descriptor& from, const Descriptor& to) {
  char chunk[16384];
  ssize_t count = 0;
  while ((count = ::read(from.get(), chunk, sizeof chunk)) > 0) {
    if (!write_all(to.get(), {chunk, static_cast<std::size_t>(count)})) break;
  }
  ::shutdown(to.get(), SHUT_WR);
}

bool fork_dependent_child() { return ::fork() == 0 && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0; }

[[noreturn]] void carry(const Descriptor& client, const Forward& forward) {
  const auto server = dial(forward);
  if (!server) ::_exit(0);
  fork_dependent_child() ? copy(client, server) : copy(server, client);
  while (::wait(nullptr) > 0) continue;
  ::_exit(0);
}

}  // namespace

void serve_gateway(const std::vector<Forward>& forwards, const std::vector<Descriptor>& listeners) {
  ::signal(SIGPIPE, SIG_IGN);
  std::vector<pollfd> interests;
  for (const auto& listener : listeners) interests.push_back({listener.get(), POLLIN, 0});
  // The socket helper is a child too.
  std::size_t children = 1;
  while (::poll(interests.data(), interests.size(), -1) >= 0) {
    for (std::size_t index = 0; index < interests.size(); ++index) {
      while (::waitpid(-1, nullptr, children > wire::max_connections ? 0 : WNOHANG) > 0) --children;
      const Descriptor client{::accept(interests[index].fd, nullptr, nullptr)};
      if (!client) continue;
      if (fork_dependent_child()) carry(client, forwards[index]);
      ++children;
    }
  }
  ::_exit(1);
}

int join_port(std::int64_t port) {
  const auto server = connect_to({"127.0.0.1", port});
  if (!server) return 1;
  if (fork_dependent_child()) {
    copy(Descriptor{STDIN_FILENO}, server);
  } else {
    copy(server, Descriptor{STDOUT_FILENO});
  }
  return 0;
}

}  // namespace superagent::hand
