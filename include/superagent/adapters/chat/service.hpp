#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "superagent/adapters/chat/message.hpp"
#include "superagent/os/websocket.hpp"
#include "superagent/ports/channel.hpp"
#include "superagent/ports/intake.hpp"

namespace superagent::chat {

// What a service's protocol may do with one connection. Each is safe after the connection's end.
struct Line {
  std::function<void(os::WebSocket::Kind, std::string_view)> send;
  // `acknowledge` runs once the message is durable, or known to be of no interest.
  std::function<void(Message, std::function<void()> acknowledge)> deliver;
  // Opens a replacement, and reads on here until that is open.
  std::function<void()> renew;
  std::function<void(Error)> give_up;
};

// Takes each message of one connection, and is destroyed with it.
using FrameReader = std::function<void(const std::string&)>;

struct Endpoint {
  std::string url;
  std::function<FrameReader(Line)> begin;
};

// What is particular to one chat service. All calls but `sign_in` follow a successful one.
class Service {
 public:
  virtual ~Service() = default;

  // The source's name: "slack".
  virtual std::string name() const = 0;
  // By the service's clock, as messages are dated.
  virtual Time now() const = 0;
  // How far back `history` is worth reading for threads that have new replies.
  virtual Duration thread_lookback() const = 0;
  virtual std::optional<Place> place_at(const std::string& url) const = 0;
  // Empty if there is no address that names this place alone.
  virtual std::string url_of(const Place& place) const = 0;

  // Whether the service takes this Markdown as one message, whole.
  virtual bool fits(const std::string& text) const = 0;

  // Comes before any other call, except when diagnosing.
  virtual void start(Intake& /*intake*/) {}

  // Says who we are.
  virtual void sign_in(Done<std::string> done) = 0;
  // Good for one connection.
  virtual void endpoint(Done<Endpoint> done) = 0;

  // As far as the service lists them.
  virtual void direct_chats(Done<std::vector<std::string>> done) = 0;
  // At least the messages since then that stand in the chat itself, in any order.
  virtual void history(const std::string& chat, Time since, Done<Messages> done) = 0;
  // At least the thread's messages since then, in any order. Fails permanently if it is gone.
  virtual void replies(const Place& place, Time since, Done<Messages> done) = 0;

  // The bytes of a file of the message `id`.
  virtual void download(const std::string& id, const File& file, std::size_t max_bytes,
                        Done<std::string> done) = 0;

  // As in Channel.
  virtual void react(const Place& place, const std::string& id, Done<> done) = 0;
  virtual void post(const Place& place, const Post& post, Done<std::string> done) = 0;
  // `first_try` is by the service's clock, and none if no try was noted.
  virtual void find(const Place& place, const Post& post, std::optional<Time> first_try,
                    Done<std::optional<std::string>> done) = 0;
  virtual void edit(const Place& place, const std::string& id, const Post& post, Done<> done) = 0;
};

}  // namespace superagent::chat
