#include "operator/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/audiences.hpp"
#include "core/outbox.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "intake/routing.hpp"
#include "present/memories.hpp"
#include "present/wording.hpp"
#include "pulls/approval.hpp"
#include "pulls/consent.hpp"
#include "recall/memory.hpp"
#include "router/placement.hpp"
#include "router/schedules.hpp"
#include "router/tools.hpp"
#include "sessions/session.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "superagent/domain/policy.hpp"
#include "superagent/engine/operator.hpp"
#include "superagent/store/overview.hpp"
#include "tickets/budget.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/plans.hpp"
#include "tickets/revival.hpp"
#include "tickets/state.hpp"
#include "tickets/takeover.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

using Said = Result<std::string>;

constexpr int searched_tickets = 50;

template <class Record>
std::optional<Record> named(Context& context, const Json& arguments, const char* key) {
  const auto id = decltype(Record::id)::parse(lowercase(trim(string_at(arguments, key))));
  return id ? context.store.find<Record>(*id) : std::nullopt;
}

Result<Ticket> open_ticket_in(Context& context, const Json& arguments) {
  const auto ticket = named<Ticket>(context, arguments, "ticket");
  if (!ticket) {
    return refuse(fmt::format("There is no ticket \"{}\".", string_at(arguments, "ticket")),
                  "`superagent tickets` lists their ids.");
  }
  if (!ticket->open())
    return refuse(
        fmt::format("{} has already ended: it is {}.", label_of(*ticket), name_of(ticket->state)));
  return *ticket;
}

Said stop(Context& context, const Json& arguments) {
  const auto ticket = open_ticket_in(context, arguments);
  if (!ticket) return std::unexpected{ticket.error()};
  stop_ticket(context, ticket->id);
  return fmt::format("Stopped {}.", label_of(*ticket));
}

Said pause(Context& context, const Json& arguments) {
  if (string_at(arguments, "ticket").empty()) {
    context.store.set_fact(fact::paused, "");
    mark_all_dirty(context);  // An outside agent may still have leave to make a request.
    return "Paused: no model request or worker starts until `superagent resume`. Messages are "
           "still stored.";
  }
  const auto ticket = open_ticket_in(context, arguments);
  if (!ticket) return std::unexpected{ticket.error()};
  if (const std::string reason = string_at(arguments, "reason"); reason.empty()) {
    apply_event(context, ticket->id,
                ticket_event::Pause{Hold::operator_, "paused by the operator"});
  } else if (!ticket->held_back()) {
    hold_back(context, ticket->id, Hold::operator_,
              fmt::format("I have paused {}: {} Mention me with the word `continue` to go on, or "
                          "with `stop` to end it.",
                          label_of(*ticket), first_words(reason, 400)));
  }
  return fmt::format("Paused {}.", label_of(*ticket));
}

Said resume(Context& context, const Json& arguments) {
  if (string_at(arguments, "ticket").empty()) {
    context.store.erase_facts(fact::paused);
    review_budgets(context);
    return "Resumed.";
  }
  const auto ticket = open_ticket_in(context, arguments);
  if (!ticket) return std::unexpected{ticket.error()};
  if (auto renewed = renew_ticket(context, ticket->id); !renewed)
    return std::unexpected{renewed.error()};
  return fmt::format("{} {} with a renewed budget.", label_of(*ticket),
                     ticket->held_back() ? "goes on" : "was not paused; it stays as it is,");
}

Said note(Context& context, const Json& arguments) {
  const auto ticket = open_ticket_in(context, arguments);
  if (!ticket) return std::unexpected{ticket.error()};
  const std::string from = string_at(arguments, "from");
  const std::string sender = from.empty() ? "the operator" : from;
  const std::string text = string_at(arguments, "text");
  if (trim(text).empty()) return refuse("The note is empty.");
  if (auto fits = check_length(context.settings, text); !fits) return std::unexpected{fits.error()};
  Overview{context.store}.add_note(ticket->id, {sender, text, context.now()});
  if (from.empty() && keyword_of(text) == Keyword::yes) {
    if (approve(context, *ticket)) return fmt::format("Publishing {}.", label_of(*ticket));
    if (consent(context, *ticket)) return fmt::format("{} goes ahead.", label_of(*ticket));
    agree_to_plan(context, *ticket);
  }
  give_note(context, ticket->id, ticket->id.str(), fmt::format("From {}: {}", sender, text));
  return fmt::format("Passed on to {}.", label_of(*ticket));
}

Said take_over_command(Context& context, const Json& arguments) {
  const auto ticket = open_ticket_in(context, arguments);
  if (!ticket) return std::unexpected{ticket.error()};
  const std::string message = string_at(arguments, "message");
  if (auto fits = check_length(context.settings, message); !fits)
    return std::unexpected{fits.error()};
  const auto taken = take_over(context, *ticket, string_at(arguments, "mark"), message);
  if (!taken) return std::unexpected{taken.error()};
  return fmt::format("Paused {}.", label_of(*ticket));
}

Said give_back_command(Context& context, const Json& arguments) {
  const auto ticket = open_ticket_in(context, arguments);
  if (!ticket) return std::unexpected{ticket.error()};
  return give_back(context, ticket->id, string_at(arguments, "changes"),
                   string_at(arguments, "message"));
}

// Refuses if another ticket has taken up the trigger's thread since, and has not given up.
Result<> check_not_overtaken(Context& context, const TriggerRecord& trigger) {
  for (const Ticket& other : context.store.latest_tickets_of(trigger.thread, searched_tickets)) {
    if (other.origin == trigger.id || other.created_at < trigger.received_at ||
        (!other.open() && other.state != TicketState::done)) {
      continue;
    }
    return refuse(fmt::format("{} has since been opened on the thread of {}.", label_of(other),
                              trigger.id.str()),
                  other.open() ? "If it misses something, send it a note."
                               : "It is done. If more is needed, ask in that thread.");
  }
  return {};
}

Said accept(Context& context, const Json& arguments) {
  auto trigger = named<TriggerRecord>(context, arguments, "id");
  if (!trigger || trigger->fate != Fate::observed) {
    return refuse(fmt::format("\"{}\" is not an observed trigger.", string_at(arguments, "id")),
                  "`superagent observed` lists them.");
  }
  if (trigger->decision != "accept")
    return refuse("The Router proposed no new ticket for " + trigger->id.str() + ".");
  if (Overview{context.store}.is_closed_since(trigger->id)) {
    return refuse(fmt::format("The thread of {} has since been closed.", trigger->id.str()),
                  "If the work is still wanted, mention the agent there.");
  }
  if (auto first = check_not_overtaken(context, *trigger); !first) {
    return std::unexpected{first.error()};
  }
  const std::string& wanted = trigger->repository;
  const auto repository = repository_for(context, *trigger, wanted);
  if (!repository) {
    return refuse(fmt::format("{} names no repository that its thread can use now{}.",
                              trigger->id.str(), wanted.empty() ? "" : ", only " + wanted),
                  "Ask for the work with `superagent ask --repository NAME`.");
  }
  const Ticket ticket = open_ticket(context, *trigger,
                                    {.repository = *repository,
                                     .name = trigger->name,
                                     .mandate = trigger->mandate,
                                     .model = trigger->model},
                                    "accepted by the operator");
  return fmt::format("Started {}, which stays silent until it has a result.", label_of(ticket));
}

Said say_command(Context& context, const Json& arguments) {
  const std::string name = string_at(arguments, "thread");
  auto thread = named<ThreadRecord>(context, arguments, "thread");
  if (const auto known = context.store.threads_named(name); !known.empty()) thread = known.front();
  if (const auto found = context.catalog.threads_at(name); !thread && !found.empty()) {
    thread = know_thread(context, found.front());
  }
  if (!thread)
    return refuse(fmt::format("There is no thread \"{}\".", name),
                  "Give the address of one in a configured repository or channel.");
  if (trim(string_at(arguments, "text")).empty()) return refuse("The text is empty.");
  say(context, thread->id, fitted(context, thread->id, string_at(arguments, "text"), "it"));
  return "Queued.";
}

// Opens a ticket without the Router. Only `setup` and `backtest` send this, to engines of their
// own.
Said assign(Context& context, const Json& arguments) {
  const Assignment assignment{string_at(arguments, "repository"), string_at(arguments, "name"),
                              string_at(arguments, "mandate")};
  const std::string source{ask_source};
  const Thread thread{source, assignment.name, std::string{team_audience}, assignment.repository};
  TriggerRecord request{.thread = know_thread(context, thread).id,
                        .source = source,
                        .key = assignment.name,
                        .sender = "operator",
                        .role = Role::allowed,
                        .at = context.now(),
                        .received_at = context.now(),
                        .standing = Standing::explicit_,
                        .text = string_at(arguments, "text")};
  context.store.insert(request);
  const Ticket ticket = open_ticket(context, request, assignment, "asked for by the operator");
  if (flag_at(arguments, "finds_recipe")) {
    context.change<Session>(ticket.session,
                            [](Session& stored) { stored.role = SessionRole::setup; });
  }
  return ticket.id.str();
}

Said ping(Context&, const Json&) { return "Running."; }

Said retry_effect(Context& context, const EffectRecord& record) {
  if (record.state == EffectState::ready && !record.error.empty()) {
    context.change<EffectRecord>(record.id, [&](EffectRecord& stored) {
      // A doubtful write is still left to settle.
      stored.not_before = std::min(
          stored.not_before, context.now() + (stored.doubtful ? context.settings.settle : 0ms));
    });
    return fmt::format("Trying {} again now.", record.id.str());
  }
  if (record.state != EffectState::dead)
    return refuse(record.id.str() + " is under way and has not failed.");

  // Whoever waited for one that was set aside has been told so, and has moved on.
  const auto* route = std::get_if<effect::RouteTrigger>(&record.effect);
  const bool stands_alone = route || std::holds_alternative<effect::SendPost>(record.effect);
  if (record.faults > 0 && !stands_alone) {
    retire(context, record.id);
    return fmt::format(
        "Cleared {}: the work that it belonged to has ended. Ask for that work again.",
        record.id.str());
  }
  if (route) set_fate(context, route->trigger, Fate::pending, "tried again by the operator");
  requeue_dead(context, record.id);
  return fmt::format("Queued {} again.", record.id.str());
}

Said retry_ended(Context& context, const Ticket& ticket) {
  if (!is_unfinished(ticket)) {
    return refuse(label_of(ticket) + " has not failed or been stopped, and has left no work.");
  }
  auto possible = check_revival(context, ticket);
  if (possible && ticket.speculative) {
    possible = check_not_overtaken(context, context.store.get<TriggerRecord>(ticket.origin));
  }
  if (!possible) return std::unexpected{possible.error()};
  retry_ticket(context, ticket.id, "the operator asked for that");
  tell_once(context, ticket.id, "retry", fmt::format("Continuing with {}.", label_of(ticket)));
  return label_of(ticket) + " goes on from where it ended.";
}

Said retry(Context& context, const Json& arguments) {
  if (const auto record = named<EffectRecord>(context, arguments, "id"))
    return retry_effect(context, *record);
  if (const auto ticket = named<Ticket>(context, arguments, "id"))
    return retry_ended(context, *ticket);
  const auto trigger = named<TriggerRecord>(context, arguments, "id");
  if (!trigger || (trigger->fate != Fate::undecided && trigger->fate != Fate::set_aside)) {
    return refuse(fmt::format("\"{}\" is no failing effect, failed ticket or undecided trigger.",
                              string_at(arguments, "id")),
                  "`superagent status` lists what is stuck.");
  }
  return_to_router(context, trigger->id, "the operator asked to try it again");
  return fmt::format("{} goes to the Router again.", trigger->id.str());
}

Said dismiss_effect(Context& context, const EffectRecord& record) {
  if (record.error.empty()) return refuse(record.id.str() + " is under way and has not failed.");
  if (!may_dismiss(record)) {
    return refuse(fmt::format("Work waits for {}.", record.id.str()),
                  "Mend its cause and retry it, or stop its ticket.");
  }
  retire(context, record.id);
  return fmt::format("Dismissed {}: it will not be tried again.", record.id.str());
}

Said dismiss(Context& context, const Json& arguments) {
  if (const auto record = named<EffectRecord>(context, arguments, "id"))
    return dismiss_effect(context, *record);
  const auto trigger = named<TriggerRecord>(context, arguments, "id");
  if (trigger && trigger->fate == Fate::observed) {
    set_fate(context, trigger->id, Fate::ignored, "dismissed by the operator");
    return fmt::format("Dismissed {}: it is no longer a candidate.", trigger->id.str());
  }
  return refuse(
      fmt::format("\"{}\" is no failing effect or candidate.", string_at(arguments, "id")),
      "`superagent status` and `superagent observed` list them.");
}

// A person by their name in the config, or by an account.
Result<std::string> person_named(Context& context, const std::string& name) {
  if (context.settings.people.contains(name)) return name;
  std::set<std::string> sources{std::string{ask_source}, std::string{emit_source}};
  for (const std::string& source : context.catalog.channels()) sources.insert(source);
  const auto parts = split(name, ':');
  if (parts.size() == 2 && sources.contains(parts[0]))
    return context.settings.person(parts[0], parts[1]);
  return refuse(fmt::format("\"person:{}\" is no scope.", name),
                fmt::format("Use person:SOURCE:LOGIN, where SOURCE is one of: {}.",
                            join({sources.begin(), sources.end()}, ", ")));
}

// An empty memory with the scope and audience that the operator means by `scope`.
Result<Memory> memory_for(Context& context, const std::string& scope) {
  if (scope == public_audience) return Memory{.scope = std::string{team_scope}, .audience = scope};
  const std::string repository =
      scope.starts_with(repository_scope("")) ? scope.substr(scope.find(':') + 1) : scope;
  if (context.store.repository(repository)) {
    return Memory{.scope = repository_scope(repository),
                  .audience = context.audience_of(repository)};
  }
  // The widest audience, if all that the agent does is public anyway.
  const auto repositories = context.store.repositories();
  const bool all_public =
      !repositories.empty() && std::ranges::all_of(repositories, &RepositoryRecord::is_public);
  const std::string audience{all_public ? public_audience : team_audience};
  if (scope.empty() || scope == team_scope)
    return Memory{.scope = std::string{team_scope}, .audience = audience};
  if (!is_one_person(scope)) {
    return refuse(fmt::format("\"{}\" is no scope.", scope),
                  "Use team, public, a configured repository, or person:SOURCE:LOGIN.");
  }
  const auto person = person_named(context, scope.substr(scope.find(':') + 1));
  if (!person) return std::unexpected{person.error()};
  return Memory{.scope = "person:" + *person, .audience = audience};
}

// Where the memory will not apply, though its scope suggests so.
std::string caveats_of(Context& context, const Memory& memory) {
  std::string text;
  if (memory.scope == team_scope && memory.audience != public_audience)
    text += " It does not reach public repositories; one with the scope \"public\" does.";
  // A trigger's sender is indexed with its text.
  if (const auto parts = split(memory.scope, ':');
      parts.size() == 3 && context.store.search(Searchable::trigger, parts[2], false, 1).empty()) {
    text += fmt::format(" Nobody called \"{}\" has written yet; check the spelling.", parts[2]);
  }
  return text;
}

Said remember_command(Context& context, const Json& arguments) {
  auto memory = memory_for(context, lowercase(trim(string_at(arguments, "scope"))));
  if (!memory) return std::unexpected{memory.error()};
  memory->text = string_at(arguments, "text");
  const auto id = remember(context, *memory);
  if (!id) return std::unexpected{id.error()};
  return fmt::format("Remembered as {}, for the audience \"{}\".{}", id->str(), memory->audience,
                     caveats_of(context, *memory));
}

Said forget_command(Context& context, const Json& arguments) {
  if (const auto memory = named<Memory>(context, arguments, "id")) {
    forget(context, *memory);
    return fmt::format("Forgot {}.", memory->id.str());
  }
  if (const auto schedule = named<Schedule>(context, arguments, "id")) {
    if (!schedule->name.empty()) {
      return refuse(fmt::format("{} is the schedule \"{}\" of the config.", schedule->id.str(),
                                schedule->name),
                    "Remove it there, then run `superagent reload`.");
    }
    cancel_schedule(context, schedule->id);
    return fmt::format("Cancelled {}.", schedule->id.str());
  }
  return refuse(fmt::format("There is no memory or reminder \"{}\".", string_at(arguments, "id")),
                "`superagent memory list` and `superagent schedules` show their ids.");
}

using Command = Said (*)(Context&, const Json&);

// A refusal has changed nothing, so it leaves the key unused.
Said once(Context& context, const std::string& name, Command command, const Json& arguments) {
  const std::string key = string_at(arguments, "key");
  if (key.empty()) return command(context, arguments);
  // `say` posts once for a key however it is worded.
  const std::string request = name == "say" ? name : name + " " + digest(dump_json(arguments));
  Overview overview{context.store};
  if (const auto receipt = overview.receipt(key)) {
    if (receipt->request == request) return receipt->answer;
    return std::unexpected{key_is_taken(key)};
  }
  auto said = command(context, arguments);
  if (said) overview.add_receipt(key, {request, *said, context.now()});
  return said;
}

}  // namespace

bool may_dismiss(const EffectRecord& record) {
  // Whoever waited for one that was set aside has been told so.
  return (record.state == EffectState::dead && (record.faults > 0 || !record.ticket)) ||
         std::holds_alternative<effect::SendPost>(record.effect) ||
         std::holds_alternative<effect::React>(record.effect) ||
         std::holds_alternative<effect::ShowProgress>(record.effect);
}

std::function<Result<std::string>()> prepare_command(Context& context, const std::string& name,
                                                     const Json& arguments) {
  static const std::map<std::string, Command> commands{{"stop", stop},
                                                       {"pause", pause},
                                                       {"resume", resume},
                                                       {"note", note},
                                                       {"take_over", take_over_command},
                                                       {"give_back", give_back_command},
                                                       {"retry", retry},
                                                       {"dismiss", dismiss},
                                                       {"accept", accept},
                                                       {"say", say_command},
                                                       {"ping", ping},
                                                       {"assign", assign},
                                                       {"remember", remember_command},
                                                       {"forget", forget_command}};
  return [&context, name, arguments]() -> Said {
    const auto found = commands.find(name);
    if (found == commands.end()) return refuse(fmt::format("There is no command \"{}\".", name));
    return once(context, name, found->second, arguments);
  };
}

}  // namespace superagent::engine

superagent::Error superagent::key_is_taken(std::string_view key) {
  return refuse(fmt::format("The key \"{}\" was used for something else.", clip(key, 40)),
                "Nothing was done. Give each operation a key of its own.")
      .error();
}
