#include "pulls/rewriting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/directors.hpp"
#include "core/queries.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/branches.hpp"

namespace superagent::engine {
namespace {

constexpr int searched_triggers = 200;
constexpr int searched_reports = 20;

bool is_persons_branch(const Ticket& ticket) {
  return in_place(ticket) && !equal_ignoring_case(ticket.subject->author, ticket.author_name);
}

// A request holds until the worker has reported it done. The author's latest word decides.
bool has_author_asked(Context& context, const Ticket& ticket) {
  Store& store = context.store;
  Time done_at{};
  for (const Report& report : store.latest_reports(ticket.id, searched_reports)) {
    if (report.status == ReportStatus::ready) done_at = std::max(done_at, report.at);
  }
  const auto unanswered = store.inputs(ticket.session, InputState::open);
  auto triggers = store.latest_triggers(ticket.thread, searched_triggers);
  std::ranges::sort(triggers, {}, &TriggerRecord::id);
  auto wish = RewriteWish::none;
  for (const TriggerRecord& trigger : triggers) {
    const bool is_authors = !author_of(trigger).source.empty() &&
                            equal_ignoring_case(trigger.sender, ticket.subject->author);
    const bool is_for_worker = trigger.id == ticket.origin ||
                               (trigger.id > ticket.origin && (trigger.fate == Fate::delivered ||
                                                               trigger.fate == Fate::attached));
    const bool is_current = trigger.received_at > done_at ||
                            std::ranges::count(unanswered, trigger.id, &Input::trigger) > 0;
    if (!is_authors || !is_for_worker || !is_current) continue;
    std::string text = trigger.text;
    for (const InlineComment& comment : trigger.comments) text += "\n" + comment.text;
    if (const auto said = rewrite_wish(text); said != RewriteWish::none) wish = said;
  }
  return wish == RewriteWish::asked;
}

}  // namespace

Result<Rewriting> allowed_rewriting(Context& context, const Ticket& ticket) {
  if (!is_persons_branch(ticket)) return Rewriting::own_branch;
  if (has_author_asked(context, ticket)) return Rewriting::persons_branch;
  const std::string& author = ticket.subject->author;
  return refuse(
      fmt::format(
          "nothing was pushed: {} is rewritten only if the pull request's author{} asks for that.",
          ticket.branch, author.empty() ? "" : ", " + author + ","),
      fmt::format("Build on origin/{} with a merge or new commits, and publish without `rewrite`. "
                  "Or report `blocked`, asking them to write \"please rebase\", \"please squash\" "
                  "or \"please amend\" there.",
                  ticket.branch));
}

std::vector<std::string> own_commits_of(Context& context, const Ticket& ticket) {
  if (is_persons_branch(ticket)) return {};
  return context.store.own_commits(ticket.repository, ticket.branch);
}

}  // namespace superagent::engine
