#include "superagent/os/websocket.hpp"

#include <fmt/core.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <wslay/wslay.h>

#include <array>
#include <utility>
#include <vector>

#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/http_message.hpp"
#include "superagent/os/weakly.hpp"

namespace superagent::os {
namespace {

constexpr Duration opening_time = 30s;

std::string answer_to(const std::string& key) {
  const auto text = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> hash{};
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data());
  return base64(std::string(hash.begin(), hash.end()));
}

// wslay does the framing, between `input_` and `output_`. Its callbacks only collect.
class Client final : public WebSocket, public std::enable_shared_from_this<Client> {
 public:
  Client(Loop& loop, Options options, Events events)
      : loop_{loop}, options_{std::move(options)}, events_{std::move(events)} {
    const wslay_event_callbacks callbacks{.recv_callback = take_input,
                                          .send_callback = put_output,
                                          .genmask_callback = make_mask,
                                          .on_msg_recv_callback = keep_message};
    wslay_event_context_client_init(&framing_, &callbacks, this);
    wslay_event_config_set_max_recv_msg_length(framing_, options_.max_message);
  }
  Client(const Client&) = delete;
  ~Client() override {
    if (stream_) stream_->close();
    wslay_event_context_free(framing_);
  }

  void dial(Dialer& dialer) {
    const std::string_view url = options_.url;
    const auto parsed =
        url.starts_with("ws") ? parse_url(fmt::format("http{}", url.substr(2))) : std::nullopt;
    if (!parsed) {
      return timer_.start(0ms, [this] { end({.cause = "That is no ws or wss address."}); });
    }
    url_ = *parsed;
    timer_.start(opening_time, [this] { lose("did not open in time"); });
    using enum Destination::Use;
    dialer.dial({url_.host, /*public_only=*/false, url_.tls ? https : tunnel},
                weakly(this, &Client::ask_to_upgrade));
  }

  void send(Kind kind, std::string_view message) override {
    send_frame(kind == Kind::text ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME, message);
  }

 private:
  enum class State { opening, open, ended };

  void ask_to_upgrade(Result<Link> link) {
    if (!link) return end(link.error());
    if (state_ == State::ended) return;
    stream_ = link->stream;
    const HttpHead request{.method = "GET",
                           .target = url_.target,
                           .fields = {{"Host", url_.authority},
                                      {"Connection", "Upgrade"},
                                      {"Upgrade", "websocket"},
                                      {"Sec-WebSocket-Version", "13"},
                                      {"Sec-WebSocket-Key", key_}}};
    stream_->write(request.serialize(), {});
    reader_ = HttpReader::create(loop_, stream_);
    reader_->read_response("GET", weakly(this, &Client::on_upgrade));
  }

  void on_upgrade(Result<HttpHead> answer) {
    if (state_ == State::ended) return;
    if (!answer) return lose("ended before it opened");
    if (answer->status != 101) return lose(fmt::format("was refused with {}", answer->status));
    if (answer->get("Sec-WebSocket-Accept") != answer_to(key_)) return lose("is no WebSocket");
    stream_ = std::exchange(reader_, nullptr)->into_stream();
    state_ = State::open;
    read_on();
    events_.opened();
  }

  void read_on() {
    timer_.start(options_.quiet, [this] {
      send_frame(WSLAY_PING, "");
      timer_.start(options_.quiet, [this] { lose("has gone silent"); });
    });
    stream_->read(weakly(this, &Client::on_bytes));
  }

  void on_bytes(Result<std::string_view> bytes) {
    if (state_ == State::ended) return;
    if (!bytes || bytes->empty()) return lose("was cut");
    input_ = *bytes;
    const bool readable = wslay_event_recv(framing_) == 0 && wslay_event_want_read(framing_) != 0;
    flush();
    for (auto& message : std::exchange(messages_, {})) {
      // The only other holder is this call: the owner has let go.
      if (weak_from_this().use_count() == 1) return;
      events_.message(std::move(message));
    }
    if (weak_from_this().use_count() == 1) return;
    if (readable) return read_on();
    lose(wslay_event_get_close_received(framing_) != 0
             ? "was closed by the server"
             : "brought a malformed or oversized message");
  }

  void send_frame(std::uint8_t opcode, std::string_view bytes) {
    if (state_ != State::open) return;
    const wslay_event_msg message{opcode, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                  bytes.size()};
    wslay_event_queue_msg(framing_, &message);
    flush();
  }

  void flush() {
    wslay_event_send(framing_);
    if (!output_.empty()) stream_->write(std::exchange(output_, {}), {});
  }

  void lose(std::string_view how) {
    end({ErrorKind::transient, fmt::format("The connection to {} {}.", url_.host.name, how)});
  }

  void end(Error error) {
    if (std::exchange(state_, State::ended) == State::ended) return;
    timer_.cancel();
    if (stream_) stream_->close();
    std::exchange(events_.ended, nullptr)(std::move(error));
  }

  static ssize_t take_input(wslay_event_context_ptr framing, std::uint8_t* out, std::size_t room,
                            int, void* self) {
    auto& input = static_cast<Client*>(self)->input_;
    if (input.empty()) {
      wslay_event_set_error(framing, WSLAY_ERR_WOULDBLOCK);
      return -1;
    }
    const auto count = input.copy(reinterpret_cast<char*>(out), room);
    input.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  static ssize_t put_output(wslay_event_context_ptr, const std::uint8_t* bytes, std::size_t size,
                            int, void* self) {
    static_cast<Client*>(self)->output_.append(bytes, bytes + size);
    return static_cast<ssize_t>(size);
  }

  static int make_mask(wslay_event_context_ptr, std::uint8_t* out, std::size_t size, void*) {
    return RAND_bytes(out, static_cast<int>(size)) == 1 ? 0 : -1;
  }

  static void keep_message(wslay_event_context_ptr, const wslay_event_on_msg_recv_arg* message,
                           void* self) {
    if (wslay_is_ctrl_frame(message->opcode)) return;
    static_cast<Client*>(self)->messages_.emplace_back(message->msg,
                                                       message->msg + message->msg_length);
  }

  Loop& loop_;
  Options options_;
  Events events_;
  Url url_;
  const std::string key_ = base64(random_hex(16));
  State state_ = State::opening;
  StreamPtr stream_;
  std::shared_ptr<HttpReader> reader_;
  wslay_event_context_ptr framing_ = nullptr;
  std::string_view input_;
  std::string output_;
  std::vector<std::string> messages_;
  Timer timer_{loop_};
};

}  // namespace

std::shared_ptr<WebSocket> WebSocket::open(Loop& loop, Dialer& dialer, Options options,
                                           Events events) {
  auto client = std::make_shared<Client>(loop, std::move(options), std::move(events));
  client->dial(dialer);
  return client;
}

}  // namespace superagent::os
