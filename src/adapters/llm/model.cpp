#include <list>
#include <set>

#include "errors.hpp"
#include "exchange.hpp"
#include "owned_request.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::llm {
namespace {

Result<Members> parse_extra_body(const std::string& text) {
  const Json object = parse_json(text.empty() ? "{}" : text);
  if (!object.is_object()) {
    return fail(ErrorKind::needs_operator, "extra_body is not a table.", "Correct the config.");
  }
  Members members;
  for (const auto& [name, value] : object.items()) members[name] = dump_json(value);
  for (const auto* own :
       {"model", "stream", "tools", "system", "instructions", "messages", "input"}) {
    if (!members.contains(own)) continue;
    return fail(ErrorKind::needs_operator, fmt::format("extra_body may not set \"{}\".", own),
                "Remove it from the config.");
  }
  return members;
}

// The size of `body` with each image as the amount of text that costs about as much.
std::size_t prompt_bytes(const std::string& body, const ModelRequest& request,
                         const Options& options) {
  constexpr std::size_t image_as_text = 5000;
  std::size_t bytes = body.size();
  if (!options.images) return bytes;
  for (const Message& message : request.messages) {
    for (const Image& image : message.images) {
      bytes = bytes - std::min(bytes, image.base64.size()) + image_as_text;
    }
  }
  return bytes;
}

class HttpModel final : public Model {
 public:
  HttpModel(os::Loop& loop, os::HttpClient& http, Options options)
      : loop_{loop},
        http_{http},
        options_{std::move(options)},
        extra_{parse_extra_body(options_.extra_body)},
        replay_{is_named(options_, "deepseek") ? Replay::padded : Replay::as_given} {}

  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    const auto call = calls_.emplace(calls_.end(), loop_, request, std::move(done));
    if (extra_) return send(call, replay_, body_of(*call, replay_));
    call->failure.start({}, [this, call] { finish(call, std::unexpected{extra_.error()}); });
  }

 private:
  struct Call {
    Call(os::Loop& loop, const ModelRequest& asked, Done<ModelReply> then)
        : request{asked}, done{std::move(then)}, failure{loop} {}

    OwnedRequest request;
    Done<ModelReply> done;
    os::Timer failure;
    std::unique_ptr<Exchange> exchange;
    std::set<Replay> tried;
  };
  using CallRef = std::list<Call>::iterator;

  std::string body_of(const Call& call, Replay replay) const {
    return request_body({options_, *extra_, call.request.view(), replay});
  }

  void send(CallRef call, Replay replay, std::string body) {
    call->tried.insert(replay);
    const auto bytes = prompt_bytes(body, call->request.view(), options_);
    call->exchange =
        std::make_unique<Exchange>(loop_, http_, options_, replay, std::move(body), bytes,
                                   std::bind_front(&HttpModel::on_result, this, call, replay));
  }

  void on_result(CallRef call, Replay replay, Result<ModelReply> result) {
    if (!result && send_cure(call, result.error())) return;
    // What a server wants is remembered here. A fresh start is one session's, and in its history.
    if (result && call->tried.size() > 1 && replay != Replay::afresh) replay_ = replay;
    finish(call, std::move(result));
  }

  // A rejection of stored reasoning would recur for ever, and only this adapter can mend it.
  bool send_cure(CallRef call, const Error& error) {
    for (const Replay cure : cures_for(error)) {
      std::string body = body_of(*call, cure);
      const auto same = [&](Replay tried) { return body_of(*call, tried) == body; };
      if (std::ranges::any_of(call->tried, same)) continue;
      log::info("Model {} rejected stored reasoning; asking again. {}", options_.name, error.cause);
      send(call, cure, std::move(body));
      return true;
    }
    return false;
  }

  void finish(CallRef call, Result<ModelReply> result) {
    if (!result) result.error().cause.insert(0, fmt::format("Model {}: ", options_.name));
    const auto done = std::move(call->done);
    calls_.erase(call);
    done(std::move(result));
  }

  os::Loop& loop_;
  os::HttpClient& http_;
  Options options_;
  Result<Members> extra_;
  Replay replay_;
  std::list<Call> calls_;
};

}  // namespace

std::unique_ptr<Model> make_model(os::Loop& loop, os::HttpClient& http, Options options) {
  options.api_key = std::string{trim(options.api_key)};
  log::add_secret(options.api_key);
  return std::make_unique<HttpModel>(loop, http, std::move(options));
}

}  // namespace superagent::llm
