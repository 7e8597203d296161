#include "sessions/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/models.hpp"
#include "core/queue.hpp"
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

bool is_assistant(const Message& message) { return message.speaker == Speaker::assistant; }

std::string handle_for(const MessageRecord& result) {
  return fmt::format("{}\n[An old result of {} bytes: `read` {} if you need it.]",
                     clip(result.text.substr(0, result.text.find('\n')), 200), result.text.size(),
                     result.id.str());
}

// The same for the same range, so that later requests extend one another again.
std::vector<Message> shortened(Context& context, const Session& session, MessageId end) {
  auto records = context.store.messages_between(session.id, session.first_message, end);
  std::vector<Message> messages;
  std::size_t newer_bytes = 0;
  bool was_seen = false;
  for (MessageRecord& record : std::views::reverse(records)) {
    was_seen = was_seen || record.speaker == Speaker::assistant;
    // Reasoning is left out, since its signature is bound to all that came before it.
    Message message{.speaker = record.speaker,
                    .text = record.text,
                    .calls = std::move(record.calls),
                    .call_id = std::move(record.call_id),
                    .images = std::move(record.images)};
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
  if (!session.ticket || !session.step || !is_cold(context, session)) return;
  const MessageId end{context.store.latest_messages(session.id, 1).at(0).id.value() + 1};
  const std::int64_t before = bytes_of(history_of(context, session));
  const std::int64_t after = bytes_of(shortened(context, session, end));
  if (before - after < static_cast<std::int64_t>(spared_bytes)) return;
  context.change<Session>(session.id, [&](Session& stored) {
    stored.shortened_before = end;
    // A cautious guess, until the provider has counted the next request.
    stored.tokens = std::max<std::int64_t>(stored.tokens - (before - after) / 4, 0);
    stored.bytes = after;
  });
}

}  // namespace superagent::engine
