#include "relay.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace superagent::hand {

void Relay::receive(const wire::Frame& frame) {
  switch (frame.kind) {
    case wire::Kind::data:
      unwritten_ += frame.payload;
      if (unwritten_.size() > wire::window) die("the daemon overran a stream's window");
      break;
    case wire::Kind::credit:
      outflow_.grant(wire::decode<std::size_t>(frame.payload).value_or(0));
      return;
    case wire::Kind::finish:
      output_ended_ = true;
      break;
    default:
      closed_ = true;
  }
  write();
}

pollfd Relay::interest() const {
  const short events = (wants_input() ? POLLIN : 0) | (unwritten_.empty() ? 0 : POLLOUT);
  return {events != 0 ? socket_.get() : -1, events, 0};
}

void Relay::on_ready() {
  write();
  if (!wants_input()) return;
  const auto count = outflow_.forward(socket_.get());
  if (count < 0 && !would_block()) abort();
  if (count != 0) return;
  input_ended_ = true;
  outflow_.send(wire::Kind::finish);
}

void Relay::write() {
  if (!unwritten_.empty()) {
    const auto count = ::write(socket_.get(), unwritten_.data(), unwritten_.size());
    if (count < 0 && !would_block()) abort();
    if (count < 0) return;
    unwritten_.erase(0, count);
    if (!closed_) outflow_.send(wire::Kind::credit, wire::encode(count));
  }
  if (output_ended_ && unwritten_.empty()) ::shutdown(socket_.get(), SHUT_WR);
}

void Relay::abort() {
  if (!closed_) outflow_.send(wire::Kind::close);
  closed_ = true;
  unwritten_.clear();
}

Descriptor listen_on(const wire::Listener& listener) {
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(listener.port)};
  sockaddr_in four{.sin_family = AF_INET, .sin_port = htons(listener.port)};
  const bool is_four = ::inet_pton(AF_INET, listener.address.c_str(), &four.sin_addr) == 1;
  if (!is_four && ::inet_pton(AF_INET6, listener.address.c_str(), &six.sin6_addr) != 1) return {};
  const auto* address =
      is_four ? reinterpret_cast<sockaddr*>(&four) : reinterpret_cast<sockaddr*>(&six);
  Descriptor socket{::socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (::bind(socket.get(), address, is_four ? sizeof four : sizeof six) < 0 ||
      ::listen(socket.get(), SOMAXCONN) < 0) {
    return {};
  }
  return socket;
}

}  // namespace superagent::hand
