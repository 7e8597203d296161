#include "network_monitor.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/nsfs.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "relay.hpp"

namespace superagent::hand {
namespace {

constexpr std::size_t max_misses = 64;
// A flood must not keep the hand from its other work.
constexpr int max_packets_at_once = 512;

// A message that carries one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec text{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};
  msghdr message{
      .msg_iov = &text, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

bool send_descriptor(const Descriptor& channel, const Descriptor& sent) {
  DescriptorMessage envelope;
  const int number = sent.get();
  cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  *header = {
      .cmsg_len = CMSG_LEN(sizeof number), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &number, sizeof number);
  return ::sendmsg(channel.get(), &envelope.message, MSG_NOSIGNAL) > 0;
}

Descriptor receive_descriptor(const Descriptor& channel) {
  DescriptorMessage envelope;
  if (::recvmsg(channel.get(), &envelope.message, MSG_CMSG_CLOEXEC) <= 0) return {};
  const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  int number = -1;
  if (header != nullptr) std::memcpy(&number, CMSG_DATA(header), sizeof number);
  return Descriptor{number};
}

// Gets the two answers to an attempt to connect: SYN+ACK, and RST+ACK with sequence number 0.
Descriptor open_handshakes() {
  sock_filter steps[] = {BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
                         BPF_STMT(BPF_LD | BPF_B | BPF_IND, 13),
                         BPF_JUMP(BPF_JMP | BPF_JEQ, TH_SYN | TH_ACK, 3, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ, TH_RST | TH_ACK, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_IND, 4),
                         BPF_JUMP(BPF_JMP | BPF_JEQ, 0, 0, 1),
                         BPF_STMT(BPF_RET, sizeof(iphdr) + sizeof(tcphdr)),
                         BPF_STMT(BPF_RET, 0)};
  const sock_fprog filter{std::size(steps), steps};
  Descriptor socket{::socket(AF_INET, SOCK_RAW | SOCK_NONBLOCK, IPPROTO_TCP)};
  if (::setsockopt(socket.get(), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) < 0)
    return {};
  return socket;
}

// Where resolvers ask when there is no resolv.conf.
Descriptor open_lookups() {
  const sockaddr_in address{AF_INET, htons(53), {htonl(INADDR_LOOPBACK)}};
  Descriptor socket{::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0)};
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) < 0)
    return {};
  return socket;
}

void open_sockets_for(const Descriptor& hand, const std::vector<Forward>& forwards,
                      const Descriptor& gateway, bool low_ports) {
  const Descriptor network = receive_descriptor(hand);
  const Descriptor owner{::ioctl(network.get(), NS_GET_USERNS)};
  if (::setns(owner.get(), CLONE_NEWUSER) < 0 || ::setns(network.get(), CLONE_NEWNET) < 0) return;
  if (low_ports) {
    const Descriptor setting{::open("/proc/sys/net/ipv4/ip_unprivileged_port_start", O_WRONLY)};
    write_all(setting.get(), "0");
  }
  for (const auto& forward : forwards) {
    if (!send_descriptor(gateway, listen_on({forward.address, forward.port}))) break;
  }
  if (send_descriptor(hand, open_handshakes())) send_descriptor(hand, open_lookups());
}

// The name in a DNS question for an IPv4 address; else empty.
std::string name_asked(std::string_view question) {
  std::string name;
  while (!question.empty() && question[0] != 0) {
    const std::size_t size = static_cast<unsigned char>(question[0]);
    if (size >= question.size()) return {};
    name.append(name.empty() ? "" : ".").append(question.substr(1, size));
    question.remove_prefix(size + 1);
  }
  return question.starts_with(std::string_view{"\0\0\1", 3}) ? name : "";
}

// Starts a process with no standard descriptors. Each side gets its end of a channel between them.
std::pair<bool, Descriptor> fork_with_channel() {
  int ends[2];
  require(::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), "make a pair of sockets");
  const bool is_child = require(::fork(), "start a process") == 0;
  ::close(ends[is_child ? 1 : 0]);
  const Descriptor nothing{is_child ? ::open("/dev/null", O_RDWR) : -1};
  for (int number = 0; is_child && number <= STDERR_FILENO; ++number) ::dup2(nothing.get(), number);
  return {is_child, Descriptor{ends[is_child ? 0 : 1]}};
}

}  // namespace

Descriptor start_socket_helper(const std::vector<Forward>& forwards, bool low_ports) {
  auto [is_child, hand] = fork_with_channel();
  if (!is_child) return std::move(hand);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The gateway needs the computer's own network, which the socket helper leaves.
  const auto [is_socket_helper, other] =
      forwards.empty() ? std::pair{true, Descriptor{}} : fork_with_channel();
  if (is_socket_helper) {
    open_sockets_for(hand, forwards, other, low_ports);
    ::_exit(0);
  }
  hand = {};
  std::vector<Descriptor> listeners;
  while (auto listener = receive_descriptor(other)) listeners.push_back(std::move(listener));
  serve_gateway(forwards, listeners);
}

NetworkMonitor::NetworkMonitor(Descriptor socket_helper) {
  if (!socket_helper) return;
  if (!send_descriptor(socket_helper, Descriptor{::open("/proc/self/ns/net", O_RDONLY)})) return;
  handshakes_ = receive_descriptor(socket_helper);
  lookups_ = receive_descriptor(socket_helper);
}

void NetworkMonitor::read_handshakes() {
  struct {
    iphdr ip;
    tcphdr tcp;
  } packet{};
  for (int count = 0; count < max_packets_at_once; ++count) {
    if (::read(handshakes(), &packet, sizeof packet) != sizeof packet) return;
    const auto port = ntohs(packet.tcp.th_sport);
    if ((packet.tcp.th_flags & TH_SYN) != 0) served_.set(port);
    if (served_[port]) continue;
    note(::inet_ntoa({packet.ip.saddr}) + (":" + std::to_string(port)), port);
  }
}

void NetworkMonitor::answer_lookups() {
  constexpr ssize_t header_size = 12;
  char packet[512];
  sockaddr asker{};
  socklen_t asker_size = sizeof asker;
  const auto size = ::recvfrom(lookups(), packet, sizeof packet, 0, &asker, &asker_size);
  if (size < header_size || (packet[2] & 0x80) != 0) return;
  const auto name = name_asked({packet + header_size, packet + size});
  if (name.contains('.')) note(name, 0);
  // The question itself, marked as an answer that says "no such name".
  packet[2] |= '\x80';
  packet[3] = '\x83';
  ::sendto(lookups(), packet, size, 0, &asker, asker_size);
}

void NetworkMonitor::note(std::string target, std::uint16_t port) {
  misses_[std::move(target)] = {Clock::now(), port};
  if (misses_.size() <= max_misses) return;
  misses_.erase(std::ranges::min_element(misses_, {}, [](auto& entry) { return entry.second.at; }));
}

std::vector<std::string> NetworkMonitor::missed_since(Clock::time_point start) {
  read_handshakes();
  std::vector<std::string> missed;
  for (const auto& [target, miss] : misses_) {
    if (miss.at >= start && !served_[miss.port]) missed.push_back(target);
  }
  return missed;
}

}  // namespace superagent::hand
