#include "tickets/slots.hpp"

#include <algorithm>
#include <ranges>

#include "core/queries.hpp"
#include "core/queue.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "tickets/kept_work.hpp"
#include "tickets/pool.hpp"
#include "tickets/state.hpp"

namespace superagent::engine {
namespace {

std::int64_t free_slots(Context& context, const std::string& machine) {
  return slots_of(context.settings, machine) - context.store.count_working_tickets(machine);
}

// Spares the look at the queue that each turn would otherwise take while all is busy.
bool may_have_room(Context& context) {
  const auto has_room = [&](const std::string& machine) {
    return free_slots(context, machine) > 0 || context.store.working_silent_ticket(machine);
  };
  return has_room("") || std::ranges::any_of(std::views::keys(context.settings.machines), has_room);
}

bool make_room(Context& context, const Ticket& next, const std::string& machine) {
  if (free_slots(context, machine) > 0) return true;
  if (next.silent) return false;
  const auto silent = context.store.working_silent_ticket(machine);
  if (!silent) return false;
  apply_event(context, silent->id,
              ticket_event::Requeue{"it gave its slot to work that was asked for"});
  return make_room(context, next, machine);
}

// It only waited for someone's computer, and nothing was interrupted.
bool has_yielded(Context& context, const Ticket& ticket) {
  const auto is_calling = [&](SessionId id) {
    return context.store.get<Session>(id).state == SessionState::calling;
  };
  const auto is_command = [](const Job& job) { return !job.subagent; };
  return std::ranges::any_of(sessions_at_work(context, ticket), is_calling) ||
         std::ranges::any_of(context.store.running_jobs(ticket.id), is_command);
}

void go_on_working(Context& context, const Ticket& ticket, const char* rebuilt_because) {
  mark_ticket_dirty(context, ticket);
  if (has_yielded(context, ticket)) return;
  const std::string news = take_workspace_news(context, ticket.id);
  for (const SessionId id : sessions_at_work(context, ticket)) {
    // A ticket that was paused while it rested has nothing to wake it, yet must not keep the slot.
    context.change<Session>(id, [&](Session& session) { session.state = SessionState::due; });
    if (rebuilt_because) {
      add_notice(
          context, id, ticket.id.str(),
          std::string{rebuilt_because} +
              ", and the workspace was rebuilt from your last published commit, or else from "
              "where you started. All other work is gone.",
          false);
    } else if (!news.empty()) {
      add_notice(context, id, ticket.id.str(), news, false);
    } else if (!context.store.has_waking_input(id)) {
      add_notice(
          context, id, ticket.id.str(),
          "The ticket was on hold and now goes on. Its sandbox was restarted, with its files kept.",
          false);
    }
  }
}

void occupy(Context& context, const Ticket& next, const std::string& machine) {
  apply_event(context, next.id, ticket_event::Start{});
  context.change<Ticket>(next.id, [&](Ticket& ticket) { ticket.machine = machine; });
  const bool restored = next.lost_mirror;
  if (!next.launched || restored) {
    enqueue(context, session_lane(next.session), effect::CheckOut{next.id}, next.id);
  }
  if (!next.launched) return;
  // An archive is on the daemon's disk, so it goes with the ticket.
  const bool left_behind =
      machine != next.machine && (!next.kept || next.kept->as == KeptAs::folder);
  go_on_working(context, next,
                restored      ? "The system was restored from a backup"
                : left_behind ? "The ticket was moved to another machine"
                              : nullptr);
}

// Says whether it has left the queue.
bool place(Context& context, const Ticket& next) {
  auto homes = possible_homes(context.settings, next);
  if (homes.empty()) return false;
  std::erase_if(homes,
                [&](const std::string& machine) { return is_offline(context, next, machine); });
  if (homes.empty()) {
    wait_for_pool(context, next);
    return true;
  }
  std::ranges::stable_sort(homes, std::greater{}, [&](const std::string& machine) {
    return free_slots(context, machine);
  });
  const auto home = std::ranges::find_if(
      homes, [&](const std::string& machine) { return make_room(context, next, machine); });
  if (home != homes.end()) occupy(context, next, *home);
  return home != homes.end();
}

}  // namespace

void fill_slots(Context& context) {
  while (may_have_room(context) && !context.store.fact(fact::paused)) {
    const auto placed = [&](const Ticket& next) { return place(context, next); };
    if (std::ranges::none_of(context.store.queue_heads(), placed)) return;
  }
}

}  // namespace superagent::engine
