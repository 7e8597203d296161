#include "pulls/publish.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/attempt.hpp"
#include "core/audiences.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "present/instructions.hpp"
#include "present/wording.hpp"
#include "pulls/approval.hpp"
#include "pulls/follow_through.hpp"
#include "pulls/links.hpp"
#include "pulls/merging.hpp"
#include "pulls/pictures.hpp"
#include "pulls/pull_text.hpp"
#include "pulls/review_requests.hpp"
#include "pulls/rewriting.hpp"
#include "pulls/testing.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/policy.hpp"
#include "tickets/branches.hpp"
#include "tickets/plans.hpp"
#include "tickets/reports.hpp"
#include "tickets/reviewing.hpp"
#include "tickets/state.hpp"
#include "tickets/workspace.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_title_bytes = 250;
// Leaves room for the footer within GitHub's 65,536 characters.
constexpr std::size_t max_body_bytes = 60'000;
constexpr int recent_triggers = 50;

Next leave_dead_branch(Context& context, CallRef call, Publication publication) {
  const TicketId id = ticket_of(context, call).id;
  for (const PullRecord& pull : context.store.pulls_of(id)) {
    context.change<PullRecord>(pull.id, [](PullRecord& stored) { stored.open = false; });
  }
  take_new_branch(context, id);
  publication.approved = false;
  publication.remarks =
      "\nThe earlier pull request had been merged or closed, so this is a new one. "
      "If it repeats merged changes, `fetch`, merge the base branch and publish again.";
  return go_on(effect::Admit{call, publication});
}

Next after_look_at_pull(Context& context, const effect::CheckPull& effect, const PullHead& pull) {
  const TicketId id = ticket_of(context, effect.call).id;
  // The news of it, which is on its way, decides whether the ticket goes on.
  if (const auto known = latest_pull(context, id);
      known && known->open && !pull.open && pull.merge_commit.empty()) {
    finish_call(context, effect.call,
                refuse(fmt::format("nothing was pushed: someone has just closed {}.", known->url),
                       "Do not publish again unless you are asked to."));
    return finished;
  }
  Publication publication = effect.publication;
  publication.remarks += follow_base(context, id, pull);
  if (!pull.open) return leave_dead_branch(context, effect.call, publication);
  if (!publication.commit.empty()) return go_on(effect::Push{effect.call, publication});
  if (publication.base.empty() || publication.base == pull.base_branch) {
    return go_on(effect::Admit{effect.call, publication});
  }
  finish_call(context, effect.call,
              refuse(fmt::format("nothing was pushed: the open pull request goes into {}.",
                                 pull.base_branch),
                     "Publish without `base`. If you were asked to move it, call `update_issue` "
                     "first; if for a second pull request, `hand_back` that request."));
  return finished;
}

// A rule such as "never edit this file" would come too late afterwards.
void refuse_until_instructed(Context& context, CallRef call,
                             const std::vector<std::string>& changed) {
  note_paths(context, call.session, changed);
  finish_call(context, call,
              refuse("nothing was pushed: the repository has instructions for files that you "
                     "changed, and you had not seen them.",
                     "They follow. Make your commits keep to them, then publish again."));
}

// All but what the workspace has to give.
Result<Candidate> candidate_of(Context& context, const Ticket& ticket,
                               const Publication& publication) {
  const RepositorySettings& settings = context.settings.of(ticket.repository);
  const auto rewriting = publication.rewrite ? allowed_rewriting(context, ticket) : Rewriting::none;
  if (!rewriting) return std::unexpected{rewriting.error()};
  Candidate candidate{
      .repository = ticket.repository,
      .ticket = ticket.id,
      .branch = ticket.branch,
      .base_branch = publication.base.empty() ? ticket.base_branch : publication.base,
      .protected_paths = settings.protected_paths,
      .confirmed_commit = ticket.subject ? ticket.subject->commit : "",
      .secret_fixtures = settings.secret_fixtures,
      .rewriting = *rewriting,
      .own_commits = own_commits_of(context, ticket),
      .readable = repositories_open_to(context, readers_of(context, ticket)),
      .sign_off = settings.sign_off};
  // What a base had when the work began stays on the branch if that base is squashed and deleted.
  if (!ticket.subject) candidate.replaceable = ticket.start_commit;
  return candidate;
}

Next after_admission(Context& context, CallRef call, Publication publication,
                     const Admission& admission) {
  const Ticket ticket = context.change<Ticket>(ticket_of(context, call).id, [&](Ticket& stored) {
    stored.branch = admission.branch;
    if (!publication.base.empty()) stored.base_branch = std::exchange(publication.base, {});
  });
  // Before the push, whose outcome a crash may hide.
  for (const auto& commit : admission.own_commits) context.store.add_own_commit(ticket.id, commit);
  publication.commit = admission.commit;
  publication.replaces = admission.replaces;
  return begin_tests(context, call, publication);
}

// A review, or even the closing, may have come in ahead of the outcome of the first push.
void begin_following(Context& context, const Ticket& ticket, const Pull& pull, PullRecord& record) {
  record.thread = know_thread(context, pull.thread).id;
  context.store.set_subscription(ticket.id, record.thread, true);
  if (!in_place(ticket)) catch_up_thread(context, record.thread);
  for (const TriggerRecord& news : context.store.latest_triggers(record.thread, recent_triggers)) {
    if (opens_or_closes(news.kind) && news.id >= ticket.origin) record.set_state(news);
  }
}

void note_tests(const Ticket& ticket, const Publication& publication, PullRecord& record) {
  // With no text of ours to carry the evidence, the reply does. A failure it carries in any case.
  const bool has_our_text = record.number != 0 && !in_place(ticket);
  record.evidence = has_our_text && !publication.tests_failed ? "" : publication.evidence;
  record.announced &= record.evidence.empty();
  record.tests_failed = publication.tests_failed;
}

void record_pull(Context& context, CallRef call, const Publication& publication, const Pull& pull) {
  const Ticket ticket = context.change<Ticket>(ticket_of(context, call).id, [](Ticket& stored) {
    stored.held.reset();
    stored.silent = false;
  });
  auto record = latest_pull(context, ticket.id).value_or(PullRecord{});
  if (!record.id || record.branch != ticket.branch || record.number != pull.number) {
    record = {
        .ticket = ticket.id,
        .repository = ticket.repository,
        .number = pull.number,
        .branch = ticket.branch,
        .url = pull.thread.url,
        .open = pull.number != 0,
        .pushed_this_turn = !in_place(ticket) || publication.commit != ticket.subject->commit};
    if (pull.number != 0) begin_following(context, ticket, pull, record);
  }
  const bool ours = pull.number != 0 && !in_place(ticket);
  note_tests(ticket, publication, record);
  record.announced &= (record.draft || !pull.draft) && publication.replaces.empty();
  record.draft = ours && pull.draft;
  record.awaits_green = ours && !publication.draft && !publication.tests_failed &&
                        !record.reviewable &&
                        context.settings.of(ticket.repository).draft_until_green;
  record.head = publication.commit;
  record.active_at = context.now();
  const bool is_new = !record.id;
  if (is_new && ours) record.to_ask = first_reviewers(context, ticket, publication);
  is_new ? context.store.insert(record) : context.store.update(record);
  // The closing of the last one may have ended the ticket while this one was on its way.
  if (is_new && record.open && ticket.state == TicketState::done)
    follow_again(context, ticket, record.url + " was opened");
  if (is_new) link_pulls(context, ticket);
  if (ours) request_review(context, record.id);
  log::info("{} published {}", ticket.id.str(), record.url);

  if (!is_awaited(context, call)) return;
  finish_call(context, call,
              fmt::format("Published{}: {} (base: {})\n{}{}{}", record.draft ? " as a draft" : "",
                          record.url, ticket.base_branch, publication.evidence, publication.remarks,
                          pull.edits.empty() ? "" : "\n" + pull.edits));
  if (publication.report) file_report(context, ticket.id, ReportStatus::ready, *publication.report);
}

Next after_push(Context& context, const effect::Push& effect) {
  const std::string& commit = effect.publication.commit;
  const auto ticket =
      context.change<Ticket>(ticket_of(context, effect.call).id, [&](Ticket& stored) {
        stored.commit = commit;
        stored.red_commit.clear();
        if (stored.replaced_head.empty()) stored.replaced_head = effect.publication.replaces;
      });
  if (auto pull = latest_pull(context, ticket.id); pull && pull->head != commit) {
    move_head(*pull, commit);
    // Now, since the commit is out even if the pull request's text cannot be changed.
    if (pull->branch == ticket.branch) {
      note_tests(ticket, effect.publication, *pull);
      pull->pushed_this_turn = true;
    }
    context.store.update(*pull);
  }
  if (!effect.publication.pictures.empty())
    return go_on(effect::AddPictures{effect.call, effect.publication});
  if (!in_place(ticket)) return go_on(effect::Propose{effect.call, effect.publication});
  record_pull(context, effect.call, effect.publication,
              {ticket.subject->number, context.store.get<ThreadRecord>(ticket.thread).address()});
  return finished;
}

}  // namespace

Effect step_towards_push(Context& context, CallRef call, const Publication& publication) {
  const Ticket ticket = ticket_of(context, call);
  if (!publication.duplicates && !in_place(ticket) && !latest_pull(context, ticket.id))
    return effect::FindDuplicates{call, publication};
  if (needs_approval(ticket, publication)) return effect::AskApproval{call, publication};
  // Tests and people can take long enough for a merge to come in between.
  if (current_number(context, ticket) != 0) return effect::CheckPull{call, publication};
  return effect::Push{call, publication};
}

Next after_second_look(Context& context, CallRef call, const Publication& publication) {
  const Ticket ticket = ticket_of(context, call);
  if (!ticket.silent) return go_on(step_towards_push(context, call, publication));
  context.change<Ticket>(ticket.id, [&](Ticket& stored) { stored.held = publication; });
  finish_call(
      context, call,
      fmt::format("Held, since this ticket is silent: it goes out with your `ready` report. {}{}",
                  publication.evidence, publication.remarks));
  return finished;
}

ToolResult publish_tool(Context& context, const Call& call) {
  Publication publication{first_words(log::redact(call.text("title")), max_title_bytes),
                          clip(log::redact(call.text("body")), max_body_bytes),
                          flag_at(call.arguments, "draft")};
  if (publication.title.empty()) return refuse("`title` is empty.");
  if (is_unasked_review(ticket_of(context, call.ref)))
    return refuse("nobody has asked you to change this pull request.");
  const std::string text = publication.title + "\n" + publication.body;
  if (auto discreet = check_discretion(context, ticket_of(context, call.ref), text); !discreet)
    return std::unexpected{discreet.error()};
  if (auto agreed = check_plan(call.session); !agreed) return std::unexpected{agreed.error()};
  const auto pictures = pictures_of(ticket_of(context, call.ref), call);
  if (!pictures) return std::unexpected{pictures.error()};
  publication.pictures = *pictures;
  const auto ticket =
      context.change<Ticket>(call.session.ticket, [](Ticket& stored) { stored.held.reset(); });
  publication.rewrite = flag_at(call.arguments, "rewrite");
  publication.base = trim(call.text("base"));
  if (publication.base.starts_with("origin/"))
    publication.base.erase(0, publication.base.find('/') + 1);
  // To name the base that it knows is no wish to change one that has moved since.
  if (publication.base == ticket.base_branch) publication.base.clear();
  follow_prefix(context, ticket);
  enqueue(context, forge_lane(ticket.id),
          current_number(context, ticket) != 0 ? Effect{effect::CheckPull{call.ref, publication}}
                                               : Effect{effect::Admit{call.ref, publication}},
          ticket.id);
  return pending;
}

void release_publication(Context& context, const Call& call, const Ticket& ticket,
                         const std::string& report) {
  Publication publication = ticket.held.value();
  publication.report = report;
  // It keeps its slot from here on, or a push could be left without its comment.
  context.change<Ticket>(ticket.id, [](Ticket& stored) {
    stored.priority = std::min(stored.priority, Priority::upkeep);
    stored.held.reset();
  });
  enqueue(context, forge_lane(ticket.id), step_towards_push(context, call.ref, publication),
          ticket.id);
}

void perform(Context& context, const Attempt& attempt, const effect::CheckPull& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  attempt.forge(context.store, ticket.repository)
      .find_pull(ticket.repository, current_number(context, ticket),
                 attempt.then<PullHead>(
                     [&context, effect](const PullHead& pull) {
                       return after_look_at_pull(context, effect, pull);
                     },
                     refuses(context, effect.call)));
}

void perform(Context& context, const Attempt& attempt, const effect::Admit& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  const Workspace workspace = workspace_of(context, ticket);
  Forge& forge = attempt.forge(context.store, ticket.repository);
  const auto refused = refuses(context, effect.call);
  const auto base = candidate_of(context, ticket, effect.publication);
  if (!base) return attempt.finish([refused, error = base.error()] { refused(error); });
  const auto failed = attempt.done(refused);

  const auto admitted = [=, &context](const Bundle& bundle, Result<Admission> admission) {
    if (!admission) {
      if (!bundle.uncommitted.empty())
        admission.error().remedy += "\nNot committed:\n" + bundle.uncommitted;
      return failed(std::unexpected{admission.error()});
    }
    Publication publication = effect.publication;
    if (!bundle.uncommitted.empty())
      publication.remarks += "\nNot committed, so not included:\n" + bundle.uncommitted;
    if (!unseen_instructions(context, effect.call.session, bundle.changed).empty()) {
      return attempt.finish([&context, effect, changed = bundle.changed] {
        refuse_until_instructed(context, effect.call, changed);
      });
    }
    const auto done = attempt.then(
        [=, &context] { return after_admission(context, effect.call, publication, *admission); },
        refused);
    if (admission->commit == bundle.commit || context.is_cancelled(attempt.id())) return done({});
    attempt.machine().adopt(workspace, bundle.commit, admission->commit, done);
  };
  attempt.machine().bundle(workspace, [=, &forge](const Result<Bundle>& bundle) {
    if (!bundle) return failed(std::unexpected{bundle.error()});
    Candidate candidate = *base;
    candidate.bundle = bundle->path;
    candidate.commit = bundle->commit;
    candidate.lfs_objects = bundle->lfs_objects;
    if (candidate.rewriting == Rewriting::persons_branch) candidate.replaceable = bundle->included;
    forge.admit(candidate,
                [=](Result<Admission> admission) { admitted(*bundle, std::move(admission)); });
  });
}

void perform(Context& context, const Attempt& attempt, const effect::Push& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  const auto done = attempt.then([&context, effect] { return after_push(context, effect); },
                                 refuses(context, effect.call));
  // The wish may have come while the tests ran.
  const auto agreed = check_plan(context.store.get<Session>(ticket.session));
  if (!agreed && !attempt.doubtful()) return done(agreed);
  attempt.forge(context.store, ticket.repository)
      .push(ticket.repository,
            {effect.publication.commit, ticket.branch, effect.publication.replaces,
             own_commits_of(context, ticket)},
            done);
}

void perform(Context& context, const Attempt& attempt, const effect::Propose& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  // Another try could reopen what was just rejected, or open what was called off.
  if (!ticket.open()) return attempt.finish([] {});
  PullText text = text_for(context, ticket, effect.publication);
  if (attempt.doubtful() || current_number(context, ticket) != 0)
    text.tried_since = ticket.created_at;
  attempt.forge(context.store, ticket.repository)
      .propose(text, attempt.then<Pull>(
                         [&context, effect](const Pull& pull) {
                           record_pull(context, effect.call, effect.publication, pull);
                         },
                         refuses(context, effect.call)));
}

}  // namespace superagent::engine
