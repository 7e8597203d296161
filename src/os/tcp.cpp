#include "superagent/os/tcp.hpp"

#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <charconv>

#include "loop_impl.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/descriptor.hpp"
#include "watched.hpp"

namespace superagent::os {
namespace {

using asio::ip::tcp;
using boost::system::error_code;
using Endpoint = asio::generic::stream_protocol::endpoint;

int open_socket(const Endpoint& endpoint) {
  return ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

void enable(int socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket, level, option, &on, sizeof on);
}

StreamPtr adopt_connection(Loop& loop, int socket) {
  enable(socket, IPPROTO_TCP, TCP_NODELAY);
  enable(socket, SOL_SOCKET, SO_KEEPALIVE);
  return adopt_socket(loop, socket);
}

Result<Endpoint> unix_endpoint(const std::string& path) {
  if (path.empty() || path.size() >= sizeof(sockaddr_un::sun_path)) {
    return refuse("a socket's path must have 1 to 107 bytes.", "Choose a shorter one.");
  }
  return asio::local::stream_protocol::endpoint{path};
}

Result<Endpoint> tcp_endpoint(std::string_view address) {
  const auto colon = address.rfind(':');
  std::uint16_t port = 0;
  const auto [end, bad_port] = std::from_chars(address.begin() + (colon + 1), address.end(), port);
  std::string host{address.substr(0, colon)};
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  error_code bad_host;
  const auto ip =
      asio::ip::make_address(equal_ignoring_case(host, "localhost") ? "127.0.0.1" : host, bad_host);
  if (colon == address.npos || bad_port != std::errc{} || end != address.end() || bad_host) {
    return refuse("it is not a numeric address and a port.", "Write it like 127.0.0.1:8080.");
  }
  return tcp::endpoint{ip, port};
}

void remove_if_stale(const std::string& path, const Endpoint& endpoint) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return;
  const Descriptor probe{open_socket(endpoint)};
  if (::connect(probe.number(), endpoint.data(), endpoint.size()) != 0 && errno == ECONNREFUSED) {
    ::unlink(path.c_str());
  }
}

class SocketListener final : public Listener {
 public:
  SocketListener(Loop& loop, int socket, std::function<void(StreamPtr)> accepted)
      : loop_{loop}, socket_{loop, socket}, pause_{loop}, accepted_{std::move(accepted)} {}

  ~SocketListener() override {
    if (!file_.empty()) ::unlink(file_.c_str());
  }

  bool listen(const Endpoint& endpoint, const std::string& file) {
    enable(socket_.number(), SOL_SOCKET, SO_REUSEADDR);
    // On Linux the file takes its mode from the socket, so it is never open to others.
    ::fchmod(socket_.number(), 0600);
    if (::bind(socket_.number(), endpoint.data(), endpoint.size()) != 0) return false;
    file_ = file;
    if (::listen(socket_.number(), SOMAXCONN) != 0) return false;
    await_client();
    return true;
  }

  int port() const override {
    if (!file_.empty()) return 0;
    tcp::endpoint bound;
    socklen_t size = bound.capacity();
    ::getsockname(socket_.number(), bound.data(), &size);
    return bound.port();
  }

 private:
  void await_client() {
    socket_.wait(WatchedDescriptor::Event::readable, [this, alive = std::weak_ptr{alive_}] {
      if (!alive.expired()) accept();
    });
  }

  void accept() {
    const int client = ::accept4(socket_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    // Out of descriptors, the socket stays readable; trying again at once would spin.
    if (client < 0 && errno != EAGAIN) return pause_.start(100ms, [this] { await_client(); });
    await_client();
    if (client < 0) return;
    const auto accepted = accepted_;  // It may destroy us.
    accepted(adopt_connection(loop_, client));
  }

  Loop& loop_;
  WatchedDescriptor socket_;
  Timer pause_;
  std::function<void(StreamPtr)> accepted_;
  std::string file_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

struct Attempt {
  Attempt(Loop& loop, int number) : socket{loop, number}, deadline{loop} {}

  // Zero once connected.
  int error() const {
    int number = ETIMEDOUT;  // The deadline closes the socket.
    socklen_t size = sizeof number;
    ::getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &number, &size);
    return number;
  }

  WatchedDescriptor socket;
  Timer deadline;
};

}  // namespace

void resolve(Loop& loop, const std::string& host, Done<std::vector<std::string>> done) {
  const auto resolver = std::make_shared<tcp::resolver>(loop.impl().context);
  resolver->async_resolve(
      host, "0", tcp::resolver::numeric_service,
      [resolver, host, done = std::move(done)](error_code error, const auto& results) {
        if (error) {
          return done(fail(ErrorKind::transient,
                           fmt::format("Cannot find {}: {}.", host, error.message())));
        }
        std::vector<std::string> addresses;
        for (const auto& each : results) addresses.push_back(each.endpoint().address().to_string());
        done(std::move(addresses));
      });
}

void connect(Loop& loop, const std::string& address, int port, Duration timeout,
             Done<StreamPtr> done) {
  const auto failure = [address, port](int number) {
    return fail(ErrorKind::transient, fmt::format("Cannot connect to {} port {}: {}.", address,
                                                  port, describe_errno(number)));
  };
  const auto fail_soon = [&](int number) {
    loop.post([done, error = failure(number)] { done(error); });
  };
  const auto endpoint = tcp_endpoint(fmt::format("{}:{}", address, port));
  if (!endpoint) return fail_soon(EINVAL);
  const int socket = open_socket(*endpoint);
  if (socket < 0) return fail_soon(errno);
  const int started = ::connect(socket, endpoint->data(), endpoint->size()) == 0 ? 0 : errno;
  const auto attempt = std::make_shared<Attempt>(loop, socket);
  if (started != 0 && started != EINPROGRESS) return fail_soon(started);

  attempt->deadline.start(timeout, [&socket = attempt->socket] { socket.close(); });
  attempt->socket.wait(WatchedDescriptor::Event::writable, [&loop, attempt, socket, failure, done] {
    if (const int error = attempt->error()) return done(failure(error));
    attempt->socket.release();
    done(adopt_connection(loop, socket));
  });
}

bool is_loopback(const std::string& host) {
  const auto endpoint = tcp_endpoint(host + ":0");
  if (!endpoint) return false;
  tcp::endpoint address;
  std::memcpy(address.data(), endpoint->data(), endpoint->size());
  return address.address().is_loopback();
}

Result<std::unique_ptr<Listener>> Listener::open(Loop& loop, const std::string& address,
                                                 std::function<void(StreamPtr)> accepted) {
  const auto cannot = [&](const std::string& cause, const std::string& remedy) {
    return fail(ErrorKind::needs_operator, "Cannot listen on " + address + ": " + cause, remedy);
  };
  const bool is_file = address.starts_with("unix:");
  const std::string file = is_file ? address.substr(5) : "";
  const auto endpoint = is_file ? unix_endpoint(file) : tcp_endpoint(address);
  if (!endpoint) return cannot(endpoint.error().cause, endpoint.error().remedy);
  if (is_file) remove_if_stale(file, *endpoint);
  auto listener =
      std::make_unique<SocketListener>(loop, open_socket(*endpoint), std::move(accepted));
  if (listener->listen(*endpoint, file)) return listener;
  const int error = errno;
  return cannot(describe_errno(error) + ".",
                error == EADDRINUSE ? "Stop what is using it, or choose another address." : "");
}

}  // namespace superagent::os
