#include "pulls/second_look.hpp"

#include <fmt/core.h>

#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/describe_change.hpp"
#include "present/instructions.hpp"
#include "pulls/publish.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "tickets/jobs.hpp"

namespace superagent::engine {
namespace {

constexpr Duration time_limit = 15min;
constexpr std::size_t listed_bytes = 1500;

SecondLook look_of(const Ticket& ticket) {
  const bool is_current = ticket.second_look && ticket.second_look->branch == ticket.branch;
  return is_current ? *ticket.second_look : SecondLook{ticket.branch};
}

void keep(Context& context, TicketId id, const SecondLook& look) {
  context.change<Ticket>(id, [&](Ticket& stored) { stored.second_look = look; });
}

std::string digest_of(const Publication& publication) {
  return digest(join({publication.commit, publication.title, publication.body}, "\n"));
}

// A model's words, so they stay text.
std::string listed(const std::string& sentence, const std::vector<std::string>& findings) {
  return findings.empty() ? "" : " " + sentence + fenced(join(findings, "\n"));
}

Next let_go(Context& context, CallRef call, Publication publication, const SecondLook& look) {
  keep(context, ticket_of(context, call).id, look);
  if (!look.verdict.empty()) publication.evidence += "\n\n**Second look:** " + look.verdict;
  return after_second_look(context, call, publication);
}

Next let_go_unreviewed(Context& context, CallRef call, const Publication& publication,
                       const std::string& why) {
  SecondLook look = look_of(ticket_of(context, call));
  look.verdict = fmt::format("not reviewed, since {}.{}", why,
                             listed("A reviewer found this in an earlier version:", look.findings));
  return let_go(context, call, publication, look);
}

Next begin_review(Context& context, const effect::ShowChange& effect, const Change& change) {
  const Ticket ticket = ticket_of(context, effect.call);
  const SecondLook look = look_of(ticket);
  if (look.findings.empty() && (change.is_revert || changes_only_documents(change)))
    return let_go(context, effect.call, effect.publication, {ticket.branch});

  Job job{.ticket = ticket.id,
          .session = effect.call.session,
          .command = "A second look at " + effect.publication.commit,
          .started_at = context.now()};
  context.store.insert(job);
  const ShownChange shown =
      describe_change(context, ticket, job.id, effect.publication, change, look.findings);
  Reviewing reviewing{effect.call, effect.publication, {}, shown.left_out};
  for (const FileDiff& file : change.files) reviewing.paths.push_back(file.path);
  Session reviewer{.role = SessionRole::reviewer,
                   .audience = context.store.get<Session>(effect.call.session).audience,
                   .ticket = ticket.id,
                   .job = job.id,
                   .reviewing = reviewing};
  context.store.insert(reviewer);
  job.subagent = reviewer.id;
  context.store.update(job);
  add_input(context, {.session = reviewer.id, .kind = InputKind::mandate, .line = shown.line});
  note_paths(context, reviewer.id, reviewing.paths);
  set_alarm(context, {AlarmKind::end_second_look, reviewer.id.value()}, context.now() + time_limit);
  return finished;
}

// Gives what waited for it, if anything still does.
std::optional<Reviewing> end_review_job(Context& context, SessionId id, const JobOutcome& outcome) {
  const auto reviewer = context.store.find<Session>(id);
  if (!reviewer || !reviewer->reviewing || !context.store.get<Job>(reviewer->job).running)
    return {};
  record_outcome(context, reviewer->job, outcome);
  for (const Job& own : jobs_of(context, *reviewer)) {
    abandon_job(context, own.id, "the review ended");
    enqueue(context, "stop " + own.id.str(), effect::StopJob{own.id}, own.ticket);
  }
  return is_awaited(context, reviewer->reviewing->call) ? reviewer->reviewing : std::nullopt;
}

void go_on_with(Context& context, CallRef call, const Next& next) {
  const TicketId id = ticket_of(context, call).id;
  if (next.value()) enqueue(context, forge_lane(id), **next, id);
}

}  // namespace

Next take_second_look(Context& context, CallRef call, const Publication& publication) {
  const Ticket ticket = ticket_of(context, call);
  const int rounds = context.settings.of(ticket.repository).review_rounds;
  SecondLook look = look_of(ticket);
  const auto pull = latest_pull(context, ticket.id);
  const bool is_out = in_place(ticket) || (pull && pull->branch == ticket.branch);
  if (is_out) return let_go(context, call, publication, look);
  if (rounds == 0) return after_second_look(context, call, publication);
  if (look.judged == digest_of(publication)) {
    if (!look.findings.empty()) {
      look.verdict = "disputed." + listed(
                                       "The author left the change as it was after these "
                                       "findings of a reviewer:",
                                       look.findings);
    }
    return let_go(context, call, publication, look);
  }
  if (publication.tests_failed)
    return let_go_unreviewed(context, call, publication, "the tests fail");
  if (look.rounds < rounds) return go_on(effect::ShowChange{call, publication});
  return let_go_unreviewed(context, call, publication, "the reviewer's rounds were used up");
}

void file_findings(Context& context, SessionId reviewer, const std::vector<std::string>& findings) {
  const std::string text = join(findings, "\n");
  const auto reviewing = end_review_job(context, reviewer, {.exit_code = 0, .output = text});
  clear_alarm(context, {AlarmKind::end_second_look, reviewer.value()});
  if (!reviewing) return;
  const CallRef call = reviewing->call;
  const Publication& publication = reviewing->publication;
  const Ticket ticket = ticket_of(context, call);
  SecondLook look = look_of(ticket);
  look.judged = digest_of(publication);
  look.findings = findings;
  if (findings.empty()) {
    look.verdict = fmt::format("a model with a fresh context found nothing to mend in {}.",
                               head(publication.commit, 12));
    if (!reviewing->left_out.empty()) {
      look.verdict += " The diff was too large for it, and was shown without these files:" +
                      fenced(clip(join(reviewing->left_out, "\n"), listed_bytes));
    }
    return go_on_with(context, call, let_go(context, call, publication, look));
  }
  ++look.rounds;
  keep(context, ticket.id, look);
  finish_call(context, call,
              refuse("nothing was pushed yet: a reviewer with a fresh context found this.\n" + text,
                     "\nMend what is right, answer in `body` what is wrong, and publish again."));
}

void skip_review(Context& context, SessionId reviewer, const std::string& why) {
  const auto reviewing = end_review_job(context, reviewer, {.ending = "given up, since " + why});
  if (!reviewing) return;
  interrupt_subagent(context, context.store.get<Job>(context.store.get<Session>(reviewer).job),
                     "the review was given up");
  go_on_with(context, reviewing->call,
             let_go_unreviewed(context, reviewing->call, reviewing->publication, why));
}

void perform(Context& context, const Attempt& attempt, const effect::ShowChange& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  attempt.forge(context.store, ticket.repository)
      .show_change(ticket.repository, effect.publication.commit, ticket.base_branch,
                   attempt.then<Change>(std::bind_front(begin_review, std::ref(context), effect),
                                        [&context, effect](const Error&) {
                                          go_on_with(context, effect.call,
                                                     let_go_unreviewed(
                                                         context, effect.call, effect.publication,
                                                         "its diff could not be read"));
                                        }));
}

}  // namespace superagent::engine
