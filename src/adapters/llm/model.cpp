#include <algorithm>
#include <list>
#include <set>

#include "errors.hpp"
#include "exchange.hpp"
#include "owned_request.hpp"
#include "prices.hpp"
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

// Twice the room, for the reply after one that was cut off.
std::optional<std::int64_t> output_limit(const Options& options, const ModelRequest& request) {
  constexpr std::int64_t least_allowed = 16;  // By the Responses API.
  if (request.only_cache) return least_allowed;
  const std::int64_t cut_at = request.cut_at;
  constexpr std::int64_t least_unstated = 32'000;
  constexpr std::int64_t most = 128'000;
  const std::int64_t last = std::max(cut_at, options.max_output_tokens.value_or(least_unstated));
  if (cut_at == 0 || options.max_output_tokens >= most) return options.max_output_tokens;
  return std::min(2 * last, most);
}

// Says whether there were any.
bool leave_images_out(std::vector<Message>& messages) {
  bool found = false;
  for (Message& message : messages) {
    if (message.images.empty()) continue;
    message.images.clear();
    message.text +=
        "\n[Images are left out: the provider rejects one in this conversation, perhaps "
        "for its size.]";
    found = true;
  }
  return found;
}

Replay first_replay(const Options& options) {
  if (is_named(options, "deepseek")) return Replay::padded;
  // Gemini 2 asks for no signatures, and OpenRouter carries them in its own way.
  const bool signs = options.api == Api::openai_chat && options.name.starts_with("gemini-") &&
                     !options.name.starts_with("gemini-2");
  return signs ? Replay::signed_calls : Replay::as_given;
}

class HttpModel final : public Model {
 public:
  HttpModel(os::Loop& loop, os::HttpClient& http, Options options)
      : loop_{loop},
        http_{http},
        options_{std::move(options)},
        extra_{parse_extra_body(options_.extra_body)},
        replay_{first_replay(options_)} {}

  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    const auto call = calls_.emplace(calls_.end(), loop_, options_, request, std::move(done));
    call->options.max_output_tokens = output_limit(options_, request);
    if (extra_) return send(call, replay_, body_of(*call, replay_));
    call->failure.start({}, [this, call] { finish(call, std::unexpected{extra_.error()}); });
  }

  double price_of(const Usage& usage) const override { return cost_of(usage, 0, options_); }

 private:
  struct Call {
    Call(os::Loop& loop, const Options& usual, const ModelRequest& asked, Done<ModelReply> then)
        : options{usual}, request{asked}, done{std::move(then)}, failure{loop} {}

    Options options;
    OwnedRequest request;
    Done<ModelReply> done;
    os::Timer failure;
    std::unique_ptr<Exchange> exchange;
    std::set<Replay> tried;
  };
  using CallRef = std::list<Call>::iterator;

  std::string body_of(const Call& call, Replay replay) const {
    return request_body({call.options, *extra_, call.request.view(), replay});
  }

  void send(CallRef call, Replay replay, std::string body) {
    call->tried.insert(replay);
    const auto bytes = prompt_bytes(body, call->request.view(), options_);
    call->exchange =
        std::make_unique<Exchange>(loop_, http_, call->options, replay, std::move(body), bytes,
                                   std::bind_front(&HttpModel::on_result, this, call, replay));
    if (is_slow_) call->exchange->allow_silence(time_to_think(options_));
  }

  void on_result(CallRef call, Replay replay, Result<ModelReply> result) {
    if (call->request.view().only_cache) return finish(call, std::move(result));
    if (!result) {
      note_failure(*call, result.error());
      if (send_cure(call, result.error()) || send_less(call, result.error())) return;
    } else if (result->cut_off) {
      log::warning(
          "Model {} hit its output limit at {} tokens. If this recurs, raise max_output_tokens.",
          options_.name, result->usage.output);
    }
    // What a server wants is remembered here. A fresh start is one session's, and in its history.
    if (result && call->tried.size() > 1 && replay != Replay::afresh) replay_ = replay;
    finish(call, std::move(result));
  }

  void note_failure(const Call& call, const Error& error) {
    is_slow_ = is_slow_ || call.exchange->fell_silent();
    const auto on_waste = call.request.view().on_waste;
    if (!on_waste || !call.exchange->is_billed(error)) return;
    const ModelReply cost = call.exchange->cost_so_far();
    on_waste(cost.usage, cost.usd);
  }

  // Asks again without what a provider may reject though it takes the rest.
  bool send_less(CallRef call, const Error& error) {
    if (error.kind != ErrorKind::needs_operator && error.kind != ErrorKind::too_large) return false;
    if (call->options.show_thinking && error.cause.contains("reasoning summaries")) {
      // OpenAI gives them only to verified organisations.
      call->options.show_thinking = options_.show_thinking = false;
    } else if (call->options.max_output_tokens != options_.max_output_tokens) {
      call->options.max_output_tokens = options_.max_output_tokens;
    } else if (!is_unexplained(error) || !options_.images ||
               !leave_images_out(call->request.messages())) {
      return false;
    }
    log::info("Model {} rejected a request; asking for less. {}", options_.name, error.cause);
    call->tried.clear();
    send(call, replay_, body_of(*call, replay_));
    return true;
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
  // Its server once sent nothing for too long, as some do while they read a prompt or think.
  bool is_slow_ = false;
  std::list<Call> calls_;
};

}  // namespace

std::unique_ptr<Model> make_model(os::Loop& loop, os::HttpClient& http, Options options) {
  options.api_key = std::string{trim(options.api_key)};
  log::add_secret(options.api_key);
  return std::make_unique<HttpModel>(loop, http, std::move(options));
}

}  // namespace superagent::llm
