// A ticket's launch, and the opening and closing of its workspace.
#include "tickets/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/audiences.hpp"
#include "present/input_line.hpp"
#include "present/instructions.hpp"
#include "present/mandate.hpp"
#include "superagent/base/json.hpp"
#include "superagent/ports/agent.hpp"
#include "tickets/branches.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/reports.hpp"

namespace superagent::engine {
namespace {

void write_mandate(Context& context, const Ticket& ticket, const Checkout& checkout) {
  const auto request = context.store.get<TriggerRecord>(ticket.origin);
  const auto brief = context.store.find<BriefRecord>(BriefId{request.id.value()});
  const std::string line = input_line(describe_mandate(context, ticket, checkout));
  auto images = brief ? brief->brief.images : std::vector<Image>{};
  if (brief && !is_private_to(context, ticket, ticket.thread))
    std::ranges::copy(brief->brief.other_images, std::back_inserter(images));
  context.change<Input>(context.store.inputs(ticket.session, InputState::unread, 1).at(0).id,
                        [&](Input& input) {
                          input.line = line;
                          input.images = images;
                        });
  // What was only overheard in private was not meant for the repository's readers.
  if (!request.is_explicit() && context.catalog.has_channel(request.source) &&
      is_private_to(context, ticket, ticket.thread)) {
    note_private_reading(context, ticket.id, ticket.thread);
  }
}

Result<> record_checkout(Context& context, TicketId id, const Checkout& checkout) {
  const auto before = context.change<Ticket>(id, [&](Ticket& stored) {
    stored.mirror = checkout.mirror;
    stored.lost_mirror = false;
  });
  if (!before.commit.empty()) return {};
  Ticket chosen = before;
  if (auto known = choose_branches(context.settings, checkout, chosen); !known) return known;
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) {
    stored = chosen;
    stored.author_name = checkout.author_name;
    stored.author_email = checkout.author_email;
    // A restored backup has the same instance and gives out the same ids, but at other times.
    stored.workspace_owner = fmt::format(
        "{} of {} in store {}, begun at {}", id.str(), stored.repository,
        context.store.fact(fact::instance).value(), context.now().time_since_epoch().count());
  });
  write_mandate(context, ticket, checkout);
  for (const InstructionFile& file : checkout.instructions)
    context.store.add_instructions(id, file);
  note_paths(context, ticket.session, {});
  return {};
}

void record_facts(Context& context, const Ticket& ticket, const WorkspaceFacts& facts) {
  const auto unread = context.store.inputs(ticket.session, InputState::unread, 1);
  if (unread.empty() || unread.front().kind != InputKind::mandate) return;
  Json mandate = parse_json(unread.front().line);
  add_facts(facts, mandate);
  context.change<Input>(unread.front().id, [&](Input& input) { input.line = input_line(mandate); });
}

void launch(Context& context, TicketId id) {
  context.dirty.insert(
      context.change<Ticket>(id, [](Ticket& stored) { stored.launched = true; }).session);
}

// Programs print the addresses that they were given, passwords included.
std::string without_logins(std::string text) {
  for (auto at = text.find("://"); at != text.npos; at = text.find("://", at)) {
    at += 3;
    const auto authority = text.substr(at, text.find_first_of("/ \t\n", at) - at);
    if (authority.contains('@')) text.replace(at, authority.rfind('@'), "***");
  }
  return text;
}

auto fails_ticket(Context& context, TicketId id, const char* what) {
  return [&context, id, what](const Error& error) {
    fail_ticket(context, id, fmt::format("{}: {}", what, without_logins(error.message())));
  };
}

}  // namespace

Workspace workspace_of(const Settings& settings, const Ticket& ticket) {
  return {ticket.id,          ticket.repository,     ticket.mirror,
          ticket.branch,      ticket.commit,         ticket.trusted_commit,
          ticket.author_name, ticket.author_email,   settings.of(ticket.repository).recipe,
          ticket.machine,     ticket.workspace_owner};
}

Workspace workspace_of(Context& context, const Ticket& ticket) {
  Workspace workspace = workspace_of(context.settings, ticket);
  std::ranges::copy(context.catalog.agent_mounts(ticket),
                    std::back_inserter(workspace.recipe.mounts));
  return workspace;
}

void perform(Context& context, const Attempt& attempt, const effect::CheckOut& effect) {
  const auto ticket = context.store.get<Ticket>(effect.ticket);
  if (ticket.repository.empty()) {
    return attempt.finish([&context, ticket] {
      write_mandate(context, ticket, {});
      launch(context, ticket.id);
    });
  }
  const Next next = go_on(effect::OpenWorkspace{effect.ticket});
  // An interrupted launch may have left a workspace at the commit that it chose.
  if (!ticket.commit.empty() && !ticket.lost_mirror) {
    return attempt.finish([next] { return next; });
  }
  attempt.forge(context.store, ticket.repository)
      .checkout(first_checkout(context, ticket),
                attempt.then<Checkout>(
                    [&context, effect, next](const Checkout& checkout) {
                      const auto recorded = record_checkout(context, effect.ticket, checkout);
                      if (!recorded)
                        fail_ticket(context, effect.ticket, recorded.error().message());
                      return recorded ? next : finished;
                    },
                    fails_ticket(context, effect.ticket, "The repository could not be fetched")));
}

void perform(Context& context, const Attempt& attempt, const effect::OpenWorkspace& effect) {
  const auto ticket = context.store.get<Ticket>(effect.ticket);
  const auto done = attempt.then<WorkspaceFacts>(
      [&context, ticket](const WorkspaceFacts& facts) {
        record_facts(context, ticket, facts);
        launch(context, ticket.id);
      },
      fails_ticket(context, ticket.id, "Its workspace could not be set up"));
  Workspace workspace = workspace_of(context, ticket);
  attempt.machine().open(workspace, [=, &context](const Result<>& opened) mutable {
    if (!opened) return done(std::unexpected{opened.error()});
    if (context.is_cancelled(attempt.id())) return done(WorkspaceFacts{});
    // A fork's file names and commit subjects are a stranger's words.
    if (ticket.subject && ticket.subject->from_fork) workspace.commit = ticket.trusted_commit;
    attempt.machine().describe(workspace, done);
  });
}

void perform(Context&, const Attempt& attempt, const effect::CloseWorkspace& effect) {
  dismiss_agents(attempt, effect.ticket);
  attempt.machine().close(effect.ticket, attempt.done());
}

std::vector<RecentWorkspace> recent_workspaces(Context& context) {
  std::vector<RecentWorkspace> found;
  if (context.store.fact(fact::paused)) return found;
  for (const Ticket& ticket : context.store.newest_tickets_by_place()) {
    const auto repository = context.store.repository(ticket.repository);
    if (!repository || !repository->listed || ticket.mirror.empty()) continue;
    const std::string& base = context.settings.of(ticket.repository).base_branch;
    CheckoutRequest request{.repository = ticket.repository,
                            .readable = later_checkout(context, ticket).readable};
    if (!base.empty()) request.revisions = {base};
    found.push_back({workspace_of(context, ticket), request, base, ticket.updated_at});
  }
  return found;
}

void note_setup(Context& context, TicketId id, const std::string& progress) {
  const auto ticket = context.store.find<Ticket>(id);
  if (!ticket || !ticket->open()) return;
  note_progress(context, id, without_logins(progress));
  if (progress.empty()) flush_progress(context, id);
}

void dismiss_agents(const Attempt& attempt, TicketId ticket) {
  for (const auto& [name, agent] : attempt.ports().agents) agent->dismiss(ticket);
}

}  // namespace superagent::engine
