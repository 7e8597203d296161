// A server behind streamable HTTP: each message is a POST, answered by JSON or by an event stream.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "superagent/adapters/rpc/peer.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/sse.hpp"
#include "superagent/base/text.hpp"
#include "transport.hpp"

namespace superagent::mcp {
namespace {

constexpr Duration one_way_timeout = 10s;
constexpr int max_server_requests = 100;  // During one of ours.

bool is_success(const os::HttpResponse& head) { return head.status / 100 == 2; }

bool is_event_stream(const os::HttpResponse& head) {
  return is_success(head) &&
         lowercase(head.header("content-type")).starts_with("text/event-stream");
}

bool answers(const Json& message, std::int64_t id) {
  return member(message, "id") == id && !message.contains("method");
}

std::unexpected<Error> no_answer(const os::HttpResponse& head, const std::string& body) {
  if (head.status == 401 || head.status == 403) {
    return fail(ErrorKind::needs_operator, fmt::format("It refused access (HTTP {}).", head.status),
                "Check the token that `token_env` names.");
  }
  if (head.status / 100 == 3) {
    return fail(ErrorKind::needs_operator,
                fmt::format("It redirects elsewhere (HTTP {}).", head.status),
                "Give the final address as `url`.");
  }
  if (is_event_stream(head))
    return fail(ErrorKind::uncertain, "It ended its stream without an answer.");
  return fail(head.status / 100 == 4 ? ErrorKind::permanent : ErrorKind::uncertain,
              fmt::format("It sent HTTP {} and no answer: \"{}\".", head.status,
                          first_words(valid_utf8(log::redact(body)), 200)));
}

class Http final : public Transport {
 public:
  Http(os::Loop& loop, os::HttpClient& http, const ServerOptions& options)
      : http_{http}, options_{options}, timer_{loop} {}

  std::int64_t request(const std::string& method, const Json& params, os::Headers headers,
                       Done<Json> done) override {
    const std::int64_t id = ++last_id_;
    auto post = request_of(std::move(headers), dump_json(rpc::request_message(id, method, params)));
    post.timeout = 0ms;
    post.on_data = [this, id](const os::HttpResponse& head, std::string_view piece) {
      take_piece(id, head, piece);
    };
    Exchange& exchange = exchanges_[id];
    exchange.opens_session = method == "initialize";
    exchange.done = std::move(done);
    exchange.cancel = http_.send(std::move(post), [this, id](const Result<os::HttpResponse>& head) {
      settle(id, head ? outcome_of(id, *head) : std::unexpected{head.error()});
    });
    return id;
  }

  void forget(std::int64_t id) override { exchanges_.erase(id); }

  void notify(const std::string& method, const Json& params, os::Headers headers,
              Done<> done) override {
    send_one_way(
        request_of(std::move(headers), dump_json(rpc::notification_message(method, params))),
        std::move(done));
  }

  void close(std::function<void()> closed) override {
    closed_ = std::move(closed);
    take_leave();
  }

 private:
  struct Exchange {
    Exchange() = default;
    Exchange(const Exchange&) = delete;
    ~Exchange() {
      if (cancel) cancel();
    }

    os::HttpClient::Cancel cancel;
    Done<Json> done;
    bool opens_session = false;
    SseReader events;
    std::string body;
    std::size_t bytes = 0;
    int server_requests = 0;
  };

  os::HttpRequest request_of(os::Headers headers, std::string body) {
    if (const auto version = headers.find(version_header); version != headers.end())
      version_ = version->second;
    headers["Accept"] = "application/json, text/event-stream";
    headers["Content-Type"] = "application/json";
    if (!options_.token.empty()) headers["Authorization"] = "Bearer " + options_.token;
    if (!session_.empty()) headers["Mcp-Session-Id"] = session_;
    return {.method = "POST",
            .url = options_.url,
            .headers = std::move(headers),
            .body = std::move(body),
            .timeout = one_way_timeout};
  }

  // For messages that the transport itself has to send.
  os::Headers usual_headers() const {
    return version_.empty() ? os::Headers{} : os::Headers{{version_header, version_}};
  }

  void take_piece(std::int64_t id, const os::HttpResponse& head, std::string_view piece) {
    Exchange& exchange = exchanges_.at(id);
    if (exchange.opens_session && is_success(head)) session_ = head.header("mcp-session-id");
    if ((exchange.bytes += piece.size()) > max_message_bytes) {
      return settle(
          id, fail(ErrorKind::uncertain, fmt::format("It sent over {} bytes.", max_message_bytes)));
    }
    if (!is_event_stream(head)) {
      exchange.body += piece;
      return;
    }
    // The server need not end the stream after its answer.
    if (auto answer = find_answer(id, exchange.events.feed(piece))) settle(id, std::move(*answer));
  }

  std::optional<Json> find_answer(std::int64_t id, const std::vector<SseEvent>& events) {
    for (const SseEvent& event : events) {
      Json message = parse_json(event.data);
      if (answers(message, id)) return std::optional<Json>{std::in_place, std::move(message)};
      const Json& theirs = member(message, "id");
      if (theirs.is_null() || !message.contains("method") ||
          ++exchanges_.at(id).server_requests > max_server_requests)
        continue;
      send_one_way(request_of(usual_headers(),
                              dump_json(answer_server(theirs, string_at(message, "method")))),
                   {});
    }
    return std::nullopt;
  }

  Result<Json> outcome_of(std::int64_t id, const os::HttpResponse& head) {
    if (head.status == 404 && !session_.empty())
      return fail(ErrorKind::transient, "It has forgotten our session.");
    Exchange& exchange = exchanges_.at(id);
    if (auto answer = find_answer(id, exchange.events.finish())) return std::move(*answer);
    Json message = parse_json(exchange.body);
    const bool denied = head.status == 401 || head.status == 403;
    // A version may be turned down before the request's id has been read.
    const bool wrong_version = integer_at(member(message, "error"), "code") == unsupported_version;
    if (!denied && (answers(message, id) || wrong_version)) return message;
    return no_answer(head, exchange.body);
  }

  void settle(std::int64_t id, Result<Json> response) {
    const auto done = std::move(exchanges_.at(id).done);
    exchanges_.erase(id);
    done(std::move(response));
  }

  // Its status is of no use: a server that rejects it will say so again at the next request.
  void send_one_way(os::HttpRequest request, Done<> done) {
    const std::int64_t key = ++last_id_;
    request.max_body = 64 << 10;
    one_way_[key].cancel =
        http_.send(std::move(request), [this, key, done](const Result<os::HttpResponse>&) {
          one_way_.erase(key);
          if (closed_) return take_leave();
          if (done) done({});
        });
  }

  // After the last cancellation has arrived, which needs the session.
  void take_leave() {
    if (!one_way_.empty()) return;
    if (session_.empty()) return timer_.start(0ms, closed_);
    auto request = request_of(usual_headers(), "");
    request.method = "DELETE";
    session_.clear();
    send_one_way(std::move(request), {});
  }

  os::HttpClient& http_;
  const ServerOptions& options_;
  os::Timer timer_;
  std::map<std::int64_t, Exchange> exchanges_;
  std::map<std::int64_t, Exchange> one_way_;
  std::int64_t last_id_ = 0;
  std::string session_;
  std::string version_;
  std::function<void()> closed_;
};

}  // namespace

std::unique_ptr<Transport> make_http(os::Loop& loop, os::HttpClient& http,
                                     const ServerOptions& options) {
  return std::make_unique<Http>(loop, http, options);
}

}  // namespace superagent::mcp
