#include "sessions/compaction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "present/describe.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/cache.hpp"
#include "sessions/features.hpp"
#include "sessions/inbox.hpp"
#include "sessions/window.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::embedded {
extern const std::string_view summary_md;
}

namespace superagent::engine {
namespace {

constexpr std::size_t transcript_message_bytes = 600;
// Paths and code make long words, and a model overshoots its limit.
constexpr std::size_t bytes_per_summary_word = 12;

// The last call with its results, which the model has not acted on yet. All of it or none.
std::vector<Message> unfinished_step(Context& context, const Session& session) {
  if (session.step < session.first_message || !session.step) return {};
  auto step = context.store.history(session.id, session.step);
  if (step.front().calls.empty()) return {};
  step.resize(1 + step.front().calls.size());
  // A signature is bound to all that came before it.
  step.front().reasoning.clear();
  std::size_t bytes = 0;
  for (const Message& message : step) bytes += text_of(message.text, message.calls).size();
  if (bytes > step_bytes(context, session.role)) return {};
  return step;
}

std::string text_of_history(const std::vector<Message>& history, std::size_t max_bytes,
                            std::size_t message_bytes) {
  std::vector<std::string> lines;
  std::size_t bytes = 0;
  for (const Message& message : std::views::reverse(history)) {
    lines.push_back(
        fmt::format("{}: {}", name_of(message.speaker),
                    head_and_tail(text_of(message.text, message.calls), message_bytes)));
    bytes += lines.back().size();
    if (bytes > max_bytes) break;
  }
  std::ranges::reverse(lines);
  return join(lines, "\n");
}

}  // namespace

std::string transcript_of(const std::vector<Message>& history, std::size_t max_bytes) {
  return text_of_history(history, max_bytes, transcript_message_bytes);
}

std::vector<Message> summary_request(Context& context, const Session& session, SummaryOf of) {
  auto history = history_of(context, session);
  const std::string id = session.id.str();
  std::string text = notice_line(
      id, fmt::format(fmt::runtime(fit_prompt(embedded::summary_md, features_of(context, session))),
                      inline_bytes(context, session.role) / bytes_per_summary_word));
  if (of == SummaryOf::text) {
    const auto all = static_cast<std::size_t>(session.bytes);
    text =
        notice_line(id, "The conversation:\n" + text_of_history(history, all, all)) + "\n" + text;
  } else if (of == SummaryOf::transcript) {
    const std::size_t room =
        std::min(step_bytes(context, session.role), static_cast<std::size_t>(session.bytes) / 3);
    text = notice_line(
               id, fmt::format(
                       "Your earlier summary:\n{}\n\nThe end of the conversation, in short:\n{}",
                       session.summary, transcript_of(history, room))) +
           "\n" + text;
  }
  if (of != SummaryOf::history) history.clear();
  history.push_back({.text = text});
  return history;
}

void compact(Context& context, SessionId id, const std::string& summary, SummaryOf of) {
  const auto before = context.store.get<Session>(id);
  const auto kept =
      of == SummaryOf::transcript ? std::vector<Message>{} : unfinished_step(context, before);
  const auto session = context.change<Session>(id, [&](Session& stored) {
    if (!trim(summary).empty()) stored.summary = clip(summary, inline_bytes(context, stored.role));
    stored.bytes = stored.tokens = 0;
    if (of != SummaryOf::transcript) stored.restarted = false;
  });

  std::vector<std::string> lines = context.behaviour_of(session).restate(context, session);
  lines.push_back(notice_line(
      id.str(),
      fmt::format("Your earlier messages were moved out of view; `read` this id for them. "
                  "The lines above are the store's facts as of now. They overrule your summary, so "
                  "take up no earlier work that they do not show as open. Later messages overrule "
                  "both. Your summary:\n{}",
                  session.summary.empty() ? "(none could be made)" : session.summary)));
  const MessageId first = append(context, id, {.text = join(lines, "\n")});
  for (const Message& message : kept) append(context, id, message);
  context.change<Session>(id, [&](Session& stored) { stored.first_message = first; });
  log::info("{} was compacted from about {} tokens", id.str(), request_tokens(before));
}

}  // namespace superagent::engine
