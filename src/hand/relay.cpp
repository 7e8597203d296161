#include "relay.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace superagent::hand {
namespace {

Descriptor open_socket(const wire::Listener& place, int flags,
                       int (*use)(int, const sockaddr*, socklen_t)) {
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(place.port)};
  sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(place.port)};
  const bool is_four = ::inet_pton(AF_INET, place.address.c_str(), &four.sin_addr) == 1;
  if (!is_four && ::inet_pton(AF_INET6, place.address.c_str(), &six.sin6_addr) != 1) return {};
  const auto* address =
      is_four ? reinterpret_cast<sockaddr*>(&four) : reinterpret_cast<sockaddr*>(&six);
  Descriptor socket{::socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0)};
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  // In an instance, an earlier hand's connections may linger on the port.
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (use(socket.get(), address, is_four ? sizeof four : sizeof six) < 0) return {};
  return socket;
}

}  // namespace

void Relay::receive(const wire::Frame& frame) {
  switch (frame.kind) {
    case wire::Kind::data:
      unwritten_ += frame.payload;
      if (unwritten_.size() > wire::window) die("the daemon overran a stream's window");
      break;
    case wire::Kind::credit:
      sender_.grant(wire::decode<std::size_t>(frame.payload).value_or(0));
      return;
    case wire::Kind::resize:
      return resize_terminal(source_,
                             wire::decode<wire::Window>(frame.payload).value_or(wire::Window{}));
    case wire::Kind::finish:
      output_ended_ = true;
      break;
    default:
      closed_ = true;
  }
  write();
}

void Relay::read() {
  if (!wants_input()) return;
  const auto count = sender_.forward(source_.get());
  if (count > 0 || (count < 0 && would_block())) return;
  // A terminal tells of its end by an error.
  count == 0 || job_ != 0 ? finish() : abort();
}

void Relay::drain() {
  while (wants_input()) {
    if (sender_.forward(source_.get()) <= 0) finish();
  }
}

void Relay::write() {
  if (!unwritten_.empty()) {
    auto count = ::write(sink(), unwritten_.data(), unwritten_.size());
    if (count < 0 && would_block()) return;
    if (count < 0 && job_ == 0) return abort();
    // A program that has stopped reading may still have something to say.
    if (count < 0) count = std::ssize(unwritten_);
    unwritten_.erase(0, count);
    if (!closed_) sender_.send(wire::Kind::credit, wire::encode(count));
  }
  if (!output_ended_ || !unwritten_.empty()) return;
  sink_ = {};
  ::shutdown(source_.get(), SHUT_WR);
}

void Relay::finish() {
  input_ended_ = true;
  sender_.send(wire::Kind::finish);
}

void Relay::abort() {
  if (!closed_) sender_.send(wire::Kind::close);
  closed_ = true;
  unwritten_.clear();
}

void resize_terminal(const Descriptor& terminal, const wire::Window& window) {
  const winsize size{.ws_row = static_cast<unsigned short>(window.rows),
                     .ws_col = static_cast<unsigned short>(window.columns)};
  ::ioctl(terminal.get(), TIOCSWINSZ, &size);
}

Descriptor listen_on(const wire::Listener& place) {
  auto socket = open_socket(place, SOCK_NONBLOCK, ::bind);
  return ::listen(socket.get(), SOMAXCONN) == 0 ? std::move(socket) : Descriptor{};
}

Descriptor connect_to(const wire::Listener& place) { return open_socket(place, 0, ::connect); }

}  // namespace superagent::hand
