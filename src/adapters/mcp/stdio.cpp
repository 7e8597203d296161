// A server that is a child process.
#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "superagent/adapters/rpc/peer.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/process.hpp"
#include "transport.hpp"

namespace superagent::mcp {
namespace {

constexpr Duration grace = 2s;

constexpr std::array plain_variables{"PATH",
                                     "HOME",
                                     "USER",
                                     "LOGNAME",
                                     "LANG",
                                     "LC_ALL",
                                     "TZ",
                                     "TMPDIR",
                                     "SSL_CERT_FILE",
                                     "SSL_CERT_DIR",
                                     "NODE_EXTRA_CA_CERTS",
                                     "REQUESTS_CA_BUNDLE",
                                     "no_proxy",
                                     "NO_PROXY"};
constexpr std::array proxy_variables{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"};

os::Command command_of(const ServerOptions& options) {
  auto env = options.secret_env;
  env.insert(options.env.begin(), options.env.end());
  for (const char* name : plain_variables) {
    if (const char* value = std::getenv(name)) env.emplace(name, value);
  }
  for (const char* name : proxy_variables) {
    // A login in a proxy's address is a secret.
    const char* value = std::getenv(name);
    if (value != nullptr && !std::string_view{value}.contains('@')) env.emplace(name, value);
  }
  return {options.command, std::move(env), /*clear_env=*/true, options.directory};
}

std::string last_words(const os::Exit& exit) {
  const std::string said = first_words(tail(valid_utf8(log::redact(exit.errors)), 500), 500);
  return said.empty() ? "" : fmt::format(" Its last words: \"{}\".", said);
}

class Stdio final : public Transport {
 public:
  Stdio(os::Loop& loop, const ServerOptions& options, std::function<void(const Error&)> on_end)
      : loop_{loop}, on_end_{std::move(on_end)}, timer_{loop} {
    auto child = os::Child::start(loop, command_of(options),
                                  [this](os::Exit exit) { exited(std::move(exit)); });
    if (!child) {
      end_ = child.error();
      return;
    }
    child_ = std::move(*child);
    peer_ = rpc::Peer::start(
        loop, child_->stdio(),
        {.max_message_bytes = max_message_bytes,
         .on_request = [this](const Json& id, const std::string& method,
                              const Json&) { peer_->send(answer_server(id, method)); },
         .on_end = [this](const Error& error) { hung_up(error); }});
  }

  std::int64_t request(const std::string& method, const Json& params, os::Headers,
                       Done<Json> done) override {
    if (end_ || exit_ || peer_->has_ended()) {
      const auto cause = end_.value_or(Error{ErrorKind::transient, "It has ended."});
      waiting_[--unsent_] = std::move(done);
      loop_.post(
          lifetime_.guard([this, cause, id = unsent_] { settle(id, std::unexpected{cause}); }));
      return unsent_;
    }
    // A failure waits for the program's exit, which tells why.
    const auto id = peer_->request(method, params, 0ms, [this](Result<Json> response) {
      if (!response) return;
      const auto answered = integer_at(*response, "id");
      settle(answered, std::move(response));
    });
    waiting_[id] = std::move(done);
    return id;
  }

  void forget(std::int64_t id) override {
    waiting_.erase(id);
    if (peer_) peer_->forget(id);
  }

  void notify(const std::string& method, const Json& params, os::Headers, Done<> done) override {
    if (peer_) peer_->send(rpc::notification_message(method, params));
    if (done) loop_.post(lifetime_.guard([done] { done({}); }));
  }

  void close(std::function<void()> closed) override {
    closed_ = std::move(closed);
    if (!child_ || exit_) return timer_.start(0ms, closed_);
    child_->stdio()->finish();
    timer_.start(grace, [this] {
      child_->signal(SIGTERM);
      timer_.start(grace, closed_);
    });
  }

 private:
  void settle(std::int64_t id, Result<Json> response) {
    if (const auto node = waiting_.extract(id)) node.mapped()(std::move(response));
  }

  // The stream's end and the exit come in either order, and one may come without the other.
  void hung_up(const Error& error) {
    if (closed_ || end_) return;
    hang_up_ = error.cause;
    timer_.start(exit_ || hang_up_ != rpc::closed_cause ? 0ms : grace, [this] { end(); });
  }

  void exited(os::Exit exit) {
    exit_ = std::move(exit);
    if (closed_) return timer_.start(0ms, closed_);
    if (!end_) timer_.start(hang_up_.empty() ? grace : 0ms, [this] { end(); });
  }

  std::string cause_of_end() const {
    if (!exit_ || (!hang_up_.empty() && hang_up_ != rpc::closed_cause)) return hang_up_;
    return (exit_->code ? fmt::format("It exited with code {}.", *exit_->code)
                        : "It was killed by a signal.") +
           last_words(*exit_);
  }

  void end() {
    const Error error{ErrorKind::uncertain, cause_of_end()};
    end_ = Error{ErrorKind::transient, error.cause};
    for (const auto& entry : waiting_) {
      loop_.post(
          lifetime_.guard([this, error, id = entry.first] { settle(id, std::unexpected{error}); }));
    }
    loop_.post(lifetime_.guard([tell = on_end_, error] { tell(error); }));
  }

  os::Loop& loop_;
  std::function<void(const Error&)> on_end_;
  std::function<void()> closed_;
  os::Timer timer_;
  std::unique_ptr<os::Child> child_;
  std::unique_ptr<rpc::Peer> peer_;
  std::map<std::int64_t, Done<Json>> waiting_;
  std::int64_t unsent_ = 0;  // Requests that were never sent have ids below zero.
  std::string hang_up_;
  std::optional<os::Exit> exit_;
  std::optional<Error> end_;
  Lifetime lifetime_;
};

}  // namespace

std::unique_ptr<Transport> make_stdio(os::Loop& loop, const ServerOptions& options,
                                      std::function<void(const Error&)> on_end) {
  return std::make_unique<Stdio>(loop, options, std::move(on_end));
}

}  // namespace superagent::mcp
