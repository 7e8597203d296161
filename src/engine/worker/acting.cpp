// The tools by which a worker changes and opens issues.
#include <fmt/core.h>

#include <algorithm>

#include "core/audiences.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "pulls/consent.hpp"
#include "pulls/follow_through.hpp"
#include "sessions/session.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "worker/issue_authority.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

// For each request.
constexpr int max_updates = 100;
constexpr int max_new_issues = 10;
constexpr std::size_t max_names = 10;
constexpr std::size_t max_title_bytes = 250;

bool opens(const Call& call) { return call.name == "open_issue"; }

std::vector<std::string> names_at(const Call& call, std::string_view key) {
  std::vector<std::string> names;
  for (const Json& name : member(call.arguments, key)) {
    if (auto one = first_words(log::redact(name.get<std::string>()), 100); !one.empty())
      names.push_back(std::move(one));
  }
  return names;
}

std::vector<std::string> logins_at(const Call& call, std::string_view key) {
  auto logins = names_at(call, key);
  for (std::string& login : logins) login.erase(0, login.starts_with('@') ? 1 : 0);
  return logins;
}

Result<Target> target_of(Context& context, const Ticket& ticket, const Call& call) {
  std::string name = call.text("target");
  Result<Target> target = unseen(name);
  if (opens(call)) {
    name = call.text("repository").empty() ? home_of(context, ticket) : call.text("repository");
    if (name.empty()) return refuse("`repository` is missing, and this thread has none.");
    target = Target{lowercase(trim(name))};
  } else {
    target = parse_target(context, name, home_of(context, ticket));
  }
  if (!target) return target;
  if (!reader_of(context, target->repository) ||
      access_to(context, ticket, target->repository) == Access::none) {
    return unseen(name);
  }
  if (!opens(call) && target->number == 0)
    return refuse("`target` must be an issue or a pull request, such as `#12`.");
  return target;
}

IssueRequest request_of(Context& context, const Ticket& ticket, const Call& call,
                        const Target& target, const std::string& text) {
  const Authority authority{context, ticket};
  // A model that repeats a call, as after an interruption, repeats no post. A restored store gives
  // out its ids again, but at other times.
  const auto identity =
      fmt::format("{} {} {}", ticket.created_at.time_since_epoch().count(), target.number, text);
  IssueRequest request{target.repository, authority.logins_in(target.repository),
                       context.marker(ticket.id.str() + "-" + digest(identity)),
                       names_at(call, opens(call) ? "labels" : "add_labels")};
  std::ranges::copy_if(request.labels, std::back_inserter(request.labels_to_create),
                       [&](const std::string& label) { return authority.has_named(label); });
  return request;
}

NewIssue issue_of(Context& context, const Ticket& ticket, const Call& call, const Target& target) {
  const auto title = first_words(log::redact(call.text("title")), max_title_bytes);
  return {request_of(context, ticket, call, target, title), title, log::redact(call.text("body")),
          ticket.created_at};
}

IssueChange change_of(Context& context, const Ticket& ticket, const Call& call,
                      const Target& target) {
  const std::string comment{trim(log::redact(call.text("comment")))};
  const auto original =
      static_cast<int>(std::clamp<std::int64_t>(call.number("duplicate_of"), 0, 1 << 30));
  IssueChange change{
      request_of(context, ticket, call, target, fmt::format("{} {}", original, comment))};
  change.number = target.number;
  change.may_be_pull =
      call.session.consented_step == call.session.step || Authority{context, ticket}.covers(target);
  change.remove_labels = names_at(call, "remove_labels");
  change.assign = logins_at(call, "assign");
  change.unassign = logins_at(call, "unassign");
  change.comment = comment;
  change.duplicate_of = original;
  change.state = original != 0 ? IssueState::closed : parse_enum<IssueState>(call.text("state"));
  if (change.state == IssueState::closed)
    change.reason = original != 0 ? "duplicate" : call.text("reason");
  change.base = trim(call.text("base"));
  return change;
}

bool needs_naming(const IssueChange& change) {
  return change.state || !change.base.empty() || !change.assign.empty() || !change.unassign.empty();
}

Result<> check(const IssueChange& change, const Call& call) {
  const auto most = std::max({change.labels.size(), change.remove_labels.size(),
                              change.assign.size(), change.unassign.size()});
  if (most > max_names) return refuse(fmt::format("a list holds at most {} names.", max_names));
  if (change.duplicate_of == change.number ||
      (change.duplicate_of != 0 && call.text("state") == "open"))
    return refuse("`duplicate_of` closes the target as a duplicate of another issue.");
  if (most == 0 && change.comment.empty() && !needs_naming(change))
    return refuse("this would change nothing.");
  return {};
}

// Whether some who can read `repository` may not read all that the worker has read.
bool is_wider(Context& context, const Ticket& ticket, const std::string& repository) {
  const std::string audience = context.audience_of(repository);
  const ThreadRecord thread = narrowest_thread(context, ticket);
  // The operator's own words, as in a schedule, are no private talk.
  const bool is_talk = ticket.private_thread || context.catalog.has_channel(thread.source);
  return !may_read(audience, readers_of(context, ticket)) ||
         (is_talk && !may_read(audience, thread.audience));
}

// `why` says why a person must agree first, if one must.
ToolResult act(Context& context, const Ticket& ticket, const Call& call, const Target& target,
               bool has_text, std::string why) {
  const auto count = opens(call) ? &Session::issues_opened : &Session::issues_updated;
  const int most = opens(call) ? max_new_issues : max_updates;
  if (call.session.*count >= most) {
    return refuse(fmt::format("one request allows {} calls of `{}`.", most, call.name),
                  "Report what is left. If you are asked again, you may go on.");
  }
  if (has_text && is_wider(context, ticket, target.repository))
    why = fmt::format("more people can read {} than what I have read", target.repository);
  if (why.empty() || call.session.consented_step == call.session.step) {
    enqueue(context, forge_lane(ticket.id), effect::Act{call.ref}, ticket.id);
  } else if (auto asked = ask_consent(context, call, why); !asked) {
    return std::unexpected{asked.error()};
  }
  context.change<Session>(call.session.id, [&](Session& session) { ++(session.*count); });
  return pending;
}

std::string not_named(const Target& target) {
  return fmt::format("the request does not name `#{}`", target.number);
}

// So that the news of its own closing does not end the ticket ahead of its report, and so that no
// approval is carried over to another base.
void take_note(Context& context, const Ticket& ticket, const IssueChange& change,
               const Acted& acted) {
  const bool has_closed = change.state == IssueState::closed && acted.is_closed;
  if (has_closed)
    context.store.add_topic(ticket.id,
                            closing_topic(fmt::format("{}#{}", change.repository, change.number)));
  for (PullRecord& pull : context.store.pulls_of(ticket.id)) {
    if (pull.repository != change.repository || pull.number != change.number) continue;
    if (has_closed) pull.open = false;
    if (!change.base.empty()) pull.approved.clear();
    context.store.update(pull);
    if (change.base.empty() || pull.branch != ticket.branch) continue;
    context.change<Ticket>(ticket.id, [&](Ticket& stored) { stored.base_branch = change.base; });
  }
}

void conclude(Context& context, CallRef ref, const Target& target, const Acted& acted) {
  const Call call = awaited_call(context, ref);
  const Ticket ticket = ticket_of(context, ref);
  const std::string name = opens(call) ? target.repository : call.text("target");
  switch (acted.outcome) {
    case Acted::Outcome::done:
      if (opens(call)) {
        Authority::note_opened(context, ticket.id, {target.repository, acted.number});
      } else {
        take_note(context, ticket, change_of(context, ticket, call, target), acted);
      }
      return finish_call(context, ref, acted.text);
    case Acted::Outcome::forbidden:
      if (access_to(context, ticket, target.repository) != Access::granted) break;
      return finish_call(context, ref,
                         refuse(fmt::format("nothing was done: {} may not do that in {}.",
                                            acted.text, target.repository)));
    // A label or a comment can make CI run a pull request, or a bot merge it.
    case Acted::Outcome::is_pull:
      if (auto asked = ask_consent(context, call, not_named(target)); !asked)
        finish_call(context, ref, std::unexpected{asked.error()});
      return;
    case Acted::Outcome::missing:
      break;
  }
  finish_call(context, ref, unseen(name));
}

}  // namespace

ToolResult issue_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  if (ticket.speculative) return refuse("work that nobody asked for does not act on issues.");
  const auto target = target_of(context, ticket, call);
  if (!target) return std::unexpected{target.error()};
  if (opens(call)) {
    if (trim(call.text("title")).empty()) return refuse("`title` is empty.");
    if (names_at(call, "labels").size() > max_names)
      return refuse(fmt::format("a list holds at most {} names.", max_names));
    return act(context, ticket, call, *target, true, "");
  }
  const IssueChange change = change_of(context, ticket, call, *target);
  if (auto sound = check(change, call); !sound) return std::unexpected{sound.error()};
  return act(context, ticket, call, *target, !change.comment.empty(),
             needs_naming(change) && !change.may_be_pull ? not_named(*target) : "");
}

void perform(Context& context, const Attempt& attempt, const effect::Act& effect) {
  const Call call = awaited_call(context, effect.call);
  const Ticket ticket = ticket_of(context, effect.call);
  const auto refused = refuses(context, effect.call);
  const auto target = target_of(context, ticket, call);
  if (!target) return attempt.finish([refused, error = target.error()] { refused(error); });
  Tracker* tracker = attempt.forge(context.store, target->repository).tracker();
  if (!tracker)
    return attempt.finish([refused] { refused({.cause = "there are no issues there."}); });
  const auto done = attempt.then<Acted>(
      [&context, effect, target](const Acted& acted) {
        conclude(context, effect.call, *target, acted);
      },
      refused);
  if (opens(call)) return tracker->open(issue_of(context, ticket, call, *target), done);
  IssueChange change = change_of(context, ticket, call, *target);
  if (attempt.doubtful())
    change.tried_since = context.store.get<MessageRecord>(call.session.step).at;
  tracker->update(change, done);
}

}  // namespace superagent::engine
