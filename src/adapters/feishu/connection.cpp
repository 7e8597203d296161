#include "connection.hpp"

#include <algorithm>
#include <charconv>

#include "frames.hpp"
#include "superagent/adapters/chat/caller.hpp"
#include "superagent/base/json.hpp"

namespace superagent::feishu {
namespace {

constexpr auto binary = os::WebSocket::Kind::binary;

class Connection {
 public:
  Connection(os::Loop& loop, chat::Line line, const Json& offer, const Bot& bot)
      : line_{std::move(line)}, bot_{bot}, timer_{loop} {
    const auto service = chat::parameter_of(string_at(offer, "URL"), "service_id");
    std::from_chars(service.data(), service.data() + service.size(), service_);
    configure(member(offer, "ClientConfig"));
    ping();
  }

  void read(const std::string& bytes) {
    auto frame = decode(bytes);
    if (!frame) return line_.give_up({ErrorKind::transient, "Feishu sent a malformed frame."});
    if (!frame->is_data) return configure(parse_json(frame->payload));
    const auto payload = assembler_.add(*frame);
    if (!payload) return;

    frame->payload = R"({"code":200})";
    const auto acknowledge = [send = line_.send, answer = encode(*frame)] { send(binary, answer); };
    auto message = message_of_event(parse_json(*payload), bot_);
    if (!message) return acknowledge();
    line_.deliver(std::move(*message), acknowledge);
  }

 private:
  void configure(const Json& settings) {
    const auto seconds = integer_at(settings, "PingInterval");
    if (seconds > 0) ping_interval_ = std::min<std::int64_t>(seconds, 3600) * 1s;
  }

  // Feishu asks for these besides those of WebSocket itself.
  void ping() {
    line_.send(binary, encode({.service = service_, .headers = {{"type", "ping"}}}));
    timer_.start(ping_interval_, [this] { ping(); });
  }

  chat::Line line_;
  const Bot& bot_;
  std::int32_t service_ = 0;
  Duration ping_interval_ = 2min;
  Assembler assembler_;
  os::Timer timer_;
};

}  // namespace

chat::Endpoint endpoint_of(os::Loop& loop, const Json& offer, const Bot& bot) {
  return {string_at(offer, "URL"), [&loop, offer, &bot](chat::Line line) -> chat::FrameReader {
            return std::bind_front(&Connection::read,
                                   std::make_shared<Connection>(loop, std::move(line), offer, bot));
          }};
}

}  // namespace superagent::feishu
