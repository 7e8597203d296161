#include "sessions/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/models.hpp"
#include "core/queries.hpp"
#include "present/room.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"

namespace superagent::engine {
namespace {

// No server has a smaller window, so a lower count is a made-up one.
constexpr std::int64_t least_window = 2000;

// A word or a number is at least one token, and so are six bytes of a text made of short ones.
std::int64_t least_tokens(std::string_view text) {
  std::size_t words = 0;
  bool in_word = false;
  for (const unsigned char byte : text) {
    const bool is_letter = std::isalnum(byte) || byte >= 0x80;
    words += is_letter && !in_word;
    in_word = is_letter;
  }
  return static_cast<std::int64_t>(std::min(words, text.size() / 6));
}

}  // namespace

// Some servers report no usage, or count only what they did not cut off.
std::int64_t request_tokens(const Session& session) {
  return std::max(session.tokens, session.bytes * 2 / 7);
}

bool must_compact(const Context& context, const Session& session, std::size_t added_bytes) {
  std::int64_t window = traits_of(context, session).context_tokens;
  if (session.window > 0) window = std::min(window, session.window);
  // The rest is for the reply and its results, which the request for a summary must also hold.
  return request_tokens(session) + tokens_in(added_bytes) > window * 7 / 10;
}

std::int64_t least_tokens(const ModelRequest& request) {
  std::int64_t tokens = least_tokens(request.system);
  for (const ToolSpec& tool : request.tools) tokens += least_tokens(tool.description);
  for (const Message& message : request.messages) {
    tokens += least_tokens(message.text);
    for (const ToolCall& call : message.calls) tokens += least_tokens(call.arguments);
  }
  return tokens;
}

void notice_truncation(Context& context, SessionId id, std::int64_t least, std::int64_t counted) {
  if (counted >= least || counted < least_window) return;
  const auto session = context.store.get<Session>(id);
  if (session.role == SessionRole::agent) return;  // It writes its own requests.
  context.change<Session>(id, [&](Session& stored) { stored.window = counted; });
  const std::string named = model_name_of(context, session);
  const std::string name = !named.empty() ? named : session.ticket ? "worker" : "router";
  const std::string text = fmt::format(
      "The server of {}models.{} read only {} tokens of a prompt of over {}, and dropped the rest "
      "without an error. Give it a window of {} tokens (for Ollama, OLLAMA_CONTEXT_LENGTH) or "
      "lower context_tokens, and restart superagent.",
      named.empty() ? "" : "named_", name, counted, least,
      traits_of(context, session).context_tokens);
  log::warning("{}: {}", id.str(), text);
  context.store.put_problem({fmt::format("{} model", name), text, context.now()});
}

void forget_learnt_windows(Context& context) {
  const auto forget = [&](SessionId id) {
    if (context.store.get<Session>(id).window == 0) return;
    context.change<Session>(id, [](Session& session) { session.window = 0; });
  };
  for (const Session& router : context.store.routers()) forget(router.id);
  for (const auto state : {TicketState::queued, TicketState::working, TicketState::waiting}) {
    for (const Ticket& ticket : context.store.tickets_in(state)) {
      std::ranges::for_each(sessions_at_work(context, ticket), forget);
    }
  }
}

}  // namespace superagent::engine
