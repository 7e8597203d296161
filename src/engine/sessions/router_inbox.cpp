#include "sessions/router_inbox.hpp"

#include "core/audiences.hpp"
#include "core/triggers.hpp"
#include "present/describe.hpp"
#include "present/describe_briefs.hpp"
#include "present/input_line.hpp"
#include "present/memories.hpp"
#include "present/room.hpp"
#include "sessions/inbox.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t listed_repositories = 50;

SessionId router_for(Context& context, const std::string& audience) {
  if (const auto known = context.store.router_of(audience)) return known->id;
  Session session{.role = SessionRole::router, .audience = audience};
  context.store.insert(session);
  const Json memories = recall_memories(context, SessionRole::router, audience, {team_scope});
  if (!memories.empty()) {
    add_notice(context, session.id, session.id.str(), "The team's memories: " + dump_json(memories),
               false);
  }
  return session.id;
}

// An unread input can go. One that was read is kept until the batch ends, so a late call that cites
// it is told what happened.
void withdraw(Context& context, const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    if (context.store.get<Session>(input.session).role != SessionRole::router) continue;
    if (input.state == InputState::unread) {
      context.store.erase<Input>(input.id);
    } else {
      set_state(context, input.id, InputState::settled);
    }
  }
}

}  // namespace

void offer_trigger(Context& context, const TriggerRecord& trigger) {
  const auto thread = context.store.get<ThreadRecord>(trigger.thread);
  Json line =
      describe_trigger(context.store, trigger, inline_bytes(context, SessionRole::router, trigger));
  shorten_for_router(line);
  add_surroundings(context.store, trigger, Viewer{thread.audience}, line);
  const Json memories =
      recall_memories(context, SessionRole::router, thread.audience,
                      {person_scope(context, trigger), repository_scope(thread.repository)});
  if (!memories.empty()) line["memories"] = memories;
  if (thread.repository.empty()) {
    auto names = repositories_open_to(context, thread.audience);
    if (names.size() > listed_repositories) names.resize(listed_repositories);
    line["repositories"] = names;
  }

  const auto brief = context.store.find<BriefRecord>(BriefId{trigger.id.value()});
  set_fate(context, trigger.id, Fate::offered, trigger.reason);
  add_input(context, {.session = router_for(context, thread.audience),
                      .kind = InputKind::trigger,
                      .trigger = trigger.id,
                      .overheard = !trigger.is_explicit(),
                      .line = input_line(line),
                      .images = brief ? brief->brief.images : std::vector<Image>{}});
}

void offer_report(Context& context, const Report& report) {
  const auto thread = context.store.get<ThreadRecord>(report.thread);
  Json line = describe_report(context.store, report, inline_bytes(context, SessionRole::router));
  // The request may have left the Router's view, and the reply must be in its language.
  const auto request =
      context.store.get<TriggerRecord>(context.store.get<Ticket>(report.ticket).origin);
  if (request.thread == report.thread && request.role == Role::allowed) {
    put(line, "request", first_words(request.text, 120));
  }
  add_input(context, {.session = router_for(context, thread.audience),
                      .kind = InputKind::report,
                      .report = report.id,
                      .line = input_line(line)});
}

void withdraw_trigger(Context& context, TriggerId id) {
  withdraw(context, context.store.inputs_of(id));
}

void withdraw_report(Context& context, ReportId id) {
  withdraw(context, context.store.inputs_of(id));
}

void tell_router(Context& context, const std::string& audience, const std::string& id,
                 const std::string& text) {
  if (const auto router = context.store.router_of(audience))
    add_notice(context, router->id, id, text, false);
}

}  // namespace superagent::engine
