// Closings and reopenings. A pull request that was ever closed has a cursor: "KIND TIME COUNT", its
// last change and how often it was reopened. Readings come late, twice and out of order.
#include <fmt/core.h>

#include "batch.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {

void Batch::add_closed(const Json& issue, Origin origin) {
  const bool merged = flag_at(issue, "merged") || member(issue, "merged_at").is_string() ||
                      member(member(issue, "pull_request"), "merged_at").is_string();
  Trigger trigger{.thread = thread_of(issue),
                  .kind = TriggerKind::closed,
                  .text = merged           ? "The pull request was merged."
                          : is_pull(issue) ? "The pull request was closed without a merge."
                                           : "The issue was closed.",
                  .at = time_at(issue, "closed_at"),
                  .verdict = merged ? Verdict::merged : Verdict::none};
  const auto key =
      fmt::format("issue:{}/closed/{}", integer_at(issue, "number"), format_time(trigger.at));
  if (muted_) set_cursor(key, "old");
  if (cursor(key)) return;
  if (is_pull(issue)) return add_state(issue, origin, std::move(trigger));
  add_from_system(key, std::move(trigger));
}

void Batch::add_open(const Json& pull, Time read_at) {
  add_state(pull, Origin::poll, reopening_of(pull), read_at);
  add_push(pull);
}

void Batch::add_reopened(const Json& pull) { add_state(pull, Origin::webhook, reopening_of(pull)); }

Trigger Batch::reopening_of(const Json& pull) const {
  return {.thread = thread_of(pull),
          .kind = TriggerKind::reopened,
          .text = "The pull request was reopened.",
          .at = updated_at(pull)};
}

void Batch::add_state(const Json& pull, Origin origin, Trigger trigger, Time read_at) {
  if (muted_) return;
  states_.push_back(
      {fmt::format("issue:{}", integer_at(pull, "number")), origin, std::move(trigger), read_at});
}

// Runs at the commit, so that it sees what a webhook delivered while a poll was reading.
void Batch::settle(State state) {
  auto last = split(cursor(state.name + "/state").value_or(""), ' ');
  if (last.size() != 3) last = {"open", "-", "0"};
  const Time last_at = parse_time(last[1]).value_or(Time{});
  const Time at = state.trigger.at;
  const bool opens = state.trigger.kind == TriggerKind::reopened;
  const bool merged = state.trigger.verdict == Verdict::merged;
  const bool by_poll = state.origin == Origin::poll;

  // Times are whole seconds. Where that leaves the order in doubt the pull request counts as open,
  // since it is then polled, and a poll has the last word.
  const auto is_news = [&] {
    if (last[0] == "merged" || merged) return last[0] != "merged";
    if (last[0] == "closed") return opens ? at >= last_at && state.read_at > last_at : at > last_at;
    if (opens) return !by_poll && at > last_at;
    return by_poll ? at >= last_at : at > last_at;
  };
  if (!is_news()) return;

  const auto reopenings = leading_number(last[2]) + (opens ? 1 : 0);
  const char* kind = opens ? "open" : (merged ? "merged" : "closed");
  set_cursor(state.name + "/state", fmt::format("{} {} {}", kind, format_time(at), reopenings),
             merged ? CursorKind::expiring : CursorKind::permanent);
  auto key = opens ? state.name + "/reopened" : state.name + "/closed/" + format_time(at);
  if (reopenings > 0) key += fmt::format("/{}", reopenings);
  add_from_system(key, std::move(state.trigger));
}

}  // namespace superagent::github
