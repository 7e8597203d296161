#include "sessions/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/models.hpp"
#include "core/queue.hpp"
#include "present/wording.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/inbox.hpp"
#include "sessions/requests.hpp"
#include "sessions/spend.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

constexpr Duration assumed_cache_life = 1h;
constexpr int max_warmings = 20;
constexpr std::size_t bulky_bytes = 1000;
// The newest results are the likeliest to be needed, and fetching one again costs a request.
constexpr std::size_t spared_bytes = 8000;
// Of a Router: what stays in view, and the least that is worth dropping from a live cache.
constexpr std::int64_t recent_turn_bytes = 4000;
constexpr std::int64_t old_turn_bytes = 20'000;
// One with a smaller window is compacted about as often.
constexpr std::int64_t least_dropping_window = 64'000;

bool is_assistant(const Message& message) { return message.speaker == Speaker::assistant; }

std::string handle_for(const MessageRecord& result) {
  return fmt::format("{}\n[An old result of {} bytes: `read` {} if you need it.]",
                     clip(result.text.substr(0, result.text.find('\n')), 200), result.text.size(),
                     result.id.str());
}

// Its signature is bound to all that came before it.
Message without_reasoning(const MessageRecord& record) {
  return {record.speaker, record.text, record.calls, record.call_id, "", record.images};
}

MessageId end_of_history(Context& context, const Session& session) {
  return MessageId{context.store.latest_messages(session.id, 1).at(0).id.value() + 1};
}

void shrink(Session& session, MessageId end, std::int64_t bytes) {
  session.shortened_before = end;
  // A cautious guess, until the provider has counted the next request.
  session.tokens = std::max<std::int64_t>(session.tokens - (session.bytes - bytes) / 4, 0);
  session.bytes = bytes;
}

// The same for the same range, so that later requests extend one another again.
std::vector<Message> shortened(Context& context, const Session& session, MessageId end) {
  const auto records = context.store.messages_between(session.id, session.first_message, end);
  std::vector<Message> messages;
  std::size_t newer_bytes = 0;
  bool was_seen = false;
  for (const MessageRecord& record : std::views::reverse(records)) {
    was_seen = was_seen || record.speaker == Speaker::assistant;
    Message message = without_reasoning(record);
    const std::size_t bytes = weight_of(message);
    if (record.speaker == Speaker::tool && bytes > bulky_bytes) {
      newer_bytes += bytes;
      if (was_seen && newer_bytes > spared_bytes) {
        message.text = handle_for(record);
        message.images.clear();
      }
    }
    messages.push_back(std::move(message));
  }
  std::ranges::reverse(messages);
  return messages;
}

std::int64_t bytes_of(const std::vector<Message>& messages) {
  std::size_t bytes = 0;
  for (const Message& message : messages) bytes += weight_of(message);
  return static_cast<std::int64_t>(bytes);
}

// Until the repeats have cost as much as a lapse would, which at worst doubles that cost.
bool pays_to_keep(const ModelTraits& traits, int warmings) {
  return traits.cache_life && warmings < max_warmings &&
         (warmings + 1) * traits.cached_weight <= traits.write_weight - traits.cached_weight;
}

void plan_warming(Context& context, const Session& session) {
  const ModelTraits& traits = traits_of(context, session);
  if (!session.ticket || !pays_to_keep(traits, session.warmings)) return;
  set_alarm(context, {AlarmKind::keep_warm, session.id.value()},
            session.cached_at + *traits.cache_life * 9 / 10);
}

bool is_cold(Context& context, const Session& session) {
  return context.now() - session.cached_at >=
         traits_of(context, session).cache_life.value_or(assumed_cache_life);
}

}  // namespace

std::vector<Message> history_of(Context& context, const Session& session) {
  if (session.shortened_before <= session.first_message) {
    return context.store.history(session.id, session.first_message);
  }
  auto history = shortened(context, session, session.shortened_before);
  std::ranges::move(context.store.history(session.id, session.shortened_before),
                    std::back_inserter(history));
  return history;
}

void note_cached(Context& context, SessionId id, Time sent) {
  plan_warming(context, context.change<Session>(id, [&](Session& stored) {
    stored.cached_at = sent;
    stored.warmings = 0;
  }));
}

// A ticket that waits for people is left to lapse: it may never wake, and must cost nothing.
void keep_warm(Context& context, const Attempt& attempt, SessionId id) {
  const auto session = context.store.find<Session>(id);
  const bool waits =
      session && (session->state == SessionState::idle || session->state == SessionState::calling);
  if (!waits || session->unapproved || !context.behaviour_of(*session).may_run(context, *session) ||
      is_cold(context, *session) || context.store.fact(fact::paused) ||
      exhausted_budget(context, *session)) {
    return attempt.finish([] {});
  }
  auto history = history_of(context, *session);
  // The last request ended before the last reply.
  const auto reply = std::ranges::find_if(history.rbegin(), history.rend(), is_assistant);
  if (reply == history.rend()) return attempt.finish([] {});
  history.erase(std::prev(reply.base()), history.end());
  send_request(
      context, attempt, *session, history,
      [&context, id, sent = context.now()](const Result<ModelReply>& warmed) {
        // If nothing was read from the cache, there is none to keep.
        if (!warmed || warmed->usage.cached == 0) return finished;
        plan_warming(context, context.change<Session>(id, [&](Session& stored) {
          stored.cached_at = sent;
          ++stored.warmings;
        }));
        return finished;
      },
      nullptr, Offer::only_cache);
}

void shorten_if_cold(Context& context, const Session& session) {
  if (!is_cold(context, session)) return;
  const MessageId end = end_of_history(context, session);
  const std::int64_t before = bytes_of(history_of(context, session));
  const std::int64_t after = bytes_of(shortened(context, session, end));
  if (before - after < static_cast<std::int64_t>(spared_bytes)) return;
  context.change<Session>(session.id, [&](Session& stored) { shrink(stored, end, after); });
}

void drop_old_turns(Context& context, const Session& session) {
  const std::int64_t least = is_cold(context, session) ? recent_turn_bytes : old_turn_bytes;
  if (session.bytes < least + recent_turn_bytes ||
      traits_of(context, session).context_tokens < least_dropping_window) {
    return;
  }
  const MessageId end = end_of_history(context, session);
  const auto records = context.store.messages_between(session.id, session.first_message, end);
  MessageId first;
  std::int64_t kept = 0;
  std::int64_t bytes = 0;
  for (const MessageRecord& record : std::views::reverse(records)) {
    bytes += static_cast<std::int64_t>(weight_of(without_reasoning(record)));
    // The last turn stays whatever its size, since the model may not have seen its results.
    if (first && bytes > recent_turn_bytes) break;
    if (record.speaker == Speaker::user) std::tie(first, kept) = std::pair{record.id, bytes};
  }
  auto lines = context.behaviour_of(session).restate(context, session);
  lines.push_back(notice_line(session.id.str(), "Older messages were moved out of view."));
  const Message facts{.text = join(lines, "\n")};
  if (session.bytes - kept - std::ssize(facts.text) < least) return;
  context.change<Session>(session.id, [&](Session& stored) {
    shrink(stored, end, kept);
    stored.first_message = first;
  });
  append(context, session.id, facts);
}

}  // namespace superagent::engine
