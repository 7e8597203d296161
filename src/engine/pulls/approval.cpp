#include "pulls/approval.hpp"

#include <fmt/core.h>

#include "core/attempt.hpp"
#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "present/wording.hpp"
#include "pulls/publish.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/followers.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

ThreadId approving_thread(const Ticket& ticket) {
  return ticket.private_thread ? ticket.private_thread : ticket.thread;
}

bool is_red_on_their_branch(const Ticket& ticket, const Publication& publication) {
  return publication.tests_failed && in_place(ticket);
}

bool has_duplicates(const Publication& publication) {
  return !publication.duplicates.value_or("").empty();
}

void ask(Context& context, const effect::AskApproval& effect, const std::string& shown) {
  const auto ticket = context.change<Ticket>(ticket_of(context, effect.call).id,
                                             [](Ticket& stored) { stored.silent = false; });
  std::string question;
  if (is_red_on_their_branch(ticket, effect.publication)) {
    question = fmt::format("I have a commit for `{}` on which the tests or lint fail. {}\n\n",
                           ticket.branch, effect.publication.evidence);
  }
  if (has_duplicates(effect.publication)) {
    question += fmt::format(
        "This issue already has {}, so I have not opened a pull request for my "
        "own change.\n\n",
        effect.publication.duplicates.value_or(""));
  }
  if (ticket.private_thread) {
    question += fmt::format(
        "For {} I have read things here that were not addressed to me, and more people can read "
        "{}. This is what would go out:{}\n\n",
        label_of(ticket), ticket.repository, fenced(shown));
  }
  const auto thread = context.store.get<ThreadRecord>(approving_thread(ticket));
  question += fmt::format("To have it published, {}; or tell me what to change.",
                          how_to_agree(context, ticket, thread));
  context.store.set_subscription(ticket.id, approving_thread(ticket), true);
  say(context, approving_thread(ticket), question, ticket.id);
  context.change<Session>(ticket.session,
                          [&](Session& session) { session.unapproved = effect.publication; });
  apply_event(context, ticket.id,
              ticket_event::Yield{WaitReason::blocked, "a publication waits for someone's `yes`"});
}

const Error overtaken{
    .cause = "not published: this needs a person's yes, and a message has come instead.",
    .remedy = "Deal with it, and publish again to ask again."};

}  // namespace

std::optional<Ticket> ticket_answered_by(Context& context, const TriggerRecord& yes) {
  const auto posts = context.store.posts_in(yes.thread);
  if (posts.empty()) return std::nullopt;
  const PostRecord& question = posts.back();
  const bool was_out = question.sent_at && *question.sent_at <= yes.received_at;
  if (context.catalog.has_channel(yes.source) && !was_out) return std::nullopt;
  for (const Ticket& ticket : followers_of(context, yes)) {
    if (ticket.id == question.ticket) return ticket;
  }
  return std::nullopt;
}

bool needs_approval(const Ticket& ticket, const Publication& publication) {
  return !publication.approved && (ticket.private_thread || has_duplicates(publication) ||
                                   is_red_on_their_branch(ticket, publication));
}

bool approve(Context& context, const Ticket& ticket) {
  const auto session = context.store.get<Session>(ticket.session);
  // Words that came first may ask for a change.
  if (!session.unapproved || has_unread_words(context, session.id)) return false;
  Publication publication = *session.unapproved;
  publication.approved = true;
  context.change<Session>(session.id, [](Session& stored) { stored.unapproved.reset(); });
  enqueue(context, forge_lane(ticket.id),
          step_towards_push(context, {session.id, session.serial}, publication), ticket.id);
  wake_ticket(context, ticket.id, Priority::asked);
  return true;
}

bool approve(Context& context, const TriggerRecord& request) {
  const auto ticket = ticket_answered_by(context, request);
  if (!ticket) return false;
  const bool is_requesters_call = ticket->private_thread == ticket->thread && !ticket->speculative;
  const bool may_approve =
      approving_thread(*ticket) == request.thread &&
      (!is_requesters_call || equal_ignoring_case(ticket->requester, request.sender));
  if (!may_approve || !approve(context, *ticket)) return false;
  set_fate(context, request.id, Fate::handled, "a yes to a publication", ticket->id);
  say(context, request.thread, fmt::format("Publishing {}.", label_of(*ticket)), ticket->id);
  return true;
}

bool give_up_approval(Context& context, const Session& session) {
  if (!session.unapproved) return false;
  finish_call(context, {session.id, session.serial}, std::unexpected{overtaken});
  return true;
}

void perform(Context& context, const Attempt& attempt, const effect::AskApproval& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  const auto refused = refuses(context, effect.call);
  const auto show = [&context, effect, refused](const std::string& commits) {
    const Publication& publication = effect.publication;
    const std::string shown =
        join({publication.title, publication.body, publication.evidence, commits}, "\n\n");
    if (has_unread_words(context, effect.call.session)) return refused(overtaken);
    if (commits.empty() || shown.size() <= max_shown_bytes) return ask(context, effect, shown);
    refused({.cause = fmt::format("not published: you have read private material, so a person must "
                                  "see all that goes out, and this is over {} bytes.",
                                  max_shown_bytes),
             .remedy = "Publish it in smaller parts, or report `blocked` and suggest that they ask "
                       "in the repository itself."});
  };
  if (!ticket.private_thread) return attempt.finish([show] { show(""); });
  attempt.forge(context.store, ticket.repository)
      .show_commits(ticket.repository, effect.publication.commit,
                    attempt.then<std::string>(show, refused));
}

}  // namespace superagent::engine
