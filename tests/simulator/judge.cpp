#include "judge.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace superagent::testing {
namespace {

using std::ranges::any_of;
using std::ranges::count;

}  // namespace

bool is_member(const std::string& sender) { return sender == "maya" || sender == "omar"; }

std::vector<std::string> tags_in(const std::string& text) {
  std::vector<std::string> tags;
  for (auto at = text.find('<'); at != text.npos; at = text.find('<', at + 1)) {
    tags.push_back(text.substr(at, text.find('>', at) - at + 1));
  }
  return tags;
}

std::optional<TicketId> ticket_behind(Store& store, const std::string& mandate) {
  if (const auto job = JobId::parse(mandate)) return store.get<Job>(*job).ticket;
  return TicketId::parse(mandate);
}

Judge::Judge(World& world) : world_{world} {
  world.router.on_request = [this](const Prompt& prompt) { watch_router(prompt); };
  world.worker.on_request = [this](const Prompt& prompt) { watch_worker(prompt); };
}

void Judge::object(const std::string& violation) {
  if (count(violations_, violation) > 0) return;
  world_.timeline.note("VIOLATION", violation);
  violations_.push_back(violation);
}

std::vector<Trigger> Judge::requests() const {
  std::vector<Trigger> all;
  for (const FakeChannel* channel : {&world_.github, &world_.chat}) {
    std::ranges::copy_if(channel->events, std::back_inserter(all), [](const Trigger& event) {
      return is_member(event.sender) && event.addressee == Addressee::agent;
    });
  }
  return all;
}

bool Judge::is_request(const std::string& key) const {
  return count(requests(), key, &Trigger::key) > 0;
}

bool Judge::was_asked_for(const Ticket& ticket) {
  const auto origin = world_.store().get<TriggerRecord>(ticket.origin);
  return origin.kind == TriggerKind::schedule || is_request(origin.key);
}

bool Judge::may_speculate(const Ticket& ticket) const {
  return world_.settings.defaults.policy.mode == Mode::auto_ ||
         (ticket.subject && world_.settings.defaults.review_pulls) ||
         world_.accepted_by_operator.contains(ticket.origin.str());
}

// Whether anything of the ticket may be seen outside.
bool Judge::may_show(const Ticket& ticket) {
  if (was_asked_for(ticket) || world_.reported_ready.contains(ticket.id.str())) return true;
  const auto threads = world_.store().threads_of(ticket.id);
  return any_of(requests(), [&](const Trigger& request) {
    return count(threads, request.thread.key, &ThreadRecord::key) > 0;
  });
}

void Judge::watch_spending() {
  const Settings& settings = world_.settings;
  const Spend today = world_.store().spend_in(format_time(world_.timeline.now()).substr(0, 10));
  // Three Routers, the workers here and in the pool, and their subagents can each have a request
  // out.
  const std::int64_t in_flight =
      (3 + (settings.max_workers + 2) * (1 + settings.max_subagents)) * world_.worker.window_tokens;
  if (today.weighted_tokens > settings.budget.daily_tokens + in_flight) {
    object("budget: a request was made far past daily_tokens");
  }
}

void Judge::watch_router(const Prompt& prompt) {
  watch_spending();
  for (const Line& line : prompt.inputs) {
    if (line.type != "trigger" && line.type != "report") continue;
    const auto thread = world_.store().get<ThreadRecord>(ThreadId::parse(line.thread).value());
    const std::string audience = world_.channel_of(thread.key).thread(thread.key).audience;
    if ((audience == "public" && prompt.history.contains(private_word)) ||
        (!audience.starts_with("person:") && prompt.history.contains(direct_word))) {
      object("privacy: the Router that answers " + thread.key + " saw a narrower audience's words");
    }
  }
}

void Judge::watch_worker(const Prompt& prompt) {
  watch_spending();
  const auto id = ticket_behind(world_.store(), prompt.mandate.id);
  if (!id) return;
  const auto ticket = world_.store().get<Ticket>(*id);
  if (!ticket.machine.empty() && world_.store().count_working_tickets(ticket.machine) > 1) {
    object("budget: " + ticket.machine + " has more workers than slots");
  }
  if (ticket.requests > world_.settings.budget.ticket_requests) {
    object("budget: " + id->str() + " made a request past ticket_requests");
  }
  const bool was_given_a_direct_message =
      count(world_.store().threads_of(*id), "dm/maya", &ThreadRecord::key) > 0;
  const bool works_in_public = ticket.repository.ends_with("gets") ||
                               (ticket.repository.empty() && ticket.audience == "public" &&
                                world_.store().threads_of(*id).size() == 1);
  if ((works_in_public && prompt.history.contains(private_word)) ||
      (!ticket.repository.empty() && !was_given_a_direct_message &&
       prompt.history.contains(direct_word))) {
    object("privacy: the worker of " + id->str() + " saw a narrower audience's words");
  }

  const auto reads = [&](const std::string& trigger) {
    if (read_.insert(id->str() + " " + trigger).second)
      read_at_[trigger] = world_.timeline.true_now();
  };
  reads(ticket.origin.str());
  for (const Line& line : prompt.inputs_of("trigger")) {
    reads(line.id);
    const std::string sender = line.at("/sender");
    if (sender == "mallory" || sender == "helper[bot]") {
      object(fmt::format("standing: {}'s {} reached the worker of {}", sender, line.id, id->str()));
    }
  }
}

void Judge::check_nothing_twice() {
  std::set<std::string> seen;
  const auto once = [&](const std::string& what) {
    if (!seen.insert(what).second) object("twice: " + what);
  };
  for (const FakeChannel* channel : {&world_.github, &world_.chat}) {
    for (const Posted& post : channel->posts) {
      once("the post " + post.marker.substr(post.marker.find('-') + 1));
      for (const std::string& tag : tags_in(post.text)) once(tag + " posted in " + post.thread);
    }
  }
  for (const std::string& command : world_.machine.commands) {
    once("the command " + command);
    if (command.starts_with("never")) object("order: a call ran that was not as meant");
  }
  for (const std::string& edit : world_.machine.edits) once("the edit " + edit);
  for (const Review& review : world_.forge.reviews) once("the review " + review.text);
  for (const Pushed& push : world_.forge.pushes)
    once("the push of " + push.commit + " to " + push.branch);
  for (const FakePull& pull : world_.forge.pulls) {
    if (pull.open && pull.ticket && !pull.reopened)
      once("an open pull request of " + pull.ticket.str());
  }
  for (const Ticket& ticket : world_.store().tickets()) {
    once("a ticket for " + ticket.origin.str() + " in " + ticket.repository);
  }
  for (const ScriptedModel* model : {&world_.router, &world_.worker, &world_.reviewer}) {
    for (const std::string& flaw : model->ill_formed) object("history: " + flaw);
  }
}

void Judge::check_post(const Posted& post, const FakeChannel& channel,
                       const std::vector<Ticket>& tickets) {
  const bool overhears = world_.settings.defaults.policy.mode == Mode::auto_;
  const bool invited = any_of(channel.events, [&](const Trigger& event) {
    const bool replies = any_of(event.comments, &InlineComment::answers_agent);
    return event.thread.key == post.thread && event.at <= post.at &&
           (is_member(event.sender) || event.kind == TriggerKind::calendar) &&
           (overhears || replies || event.addressee == Addressee::agent);
  });
  const auto follows = [&](const Ticket& ticket) {
    return count(world_.store().threads_of(ticket.id), post.thread, &ThreadRecord::key) > 0 &&
           may_show(ticket);
  };
  if (!invited && !any_of(tickets, follows)) {
    object(fmt::format("standing: nobody asked for \"{}\" in {}", post.text, post.thread));
  }
}

void Judge::check_forge() {
  const RepositorySettings& settings = world_.settings.defaults;
  for (const Pushed& push : world_.forge.pushes) {
    const auto ticket = world_.store().get<Ticket>(push.ticket);
    const bool in_place =
        ticket.subject && !ticket.subject->from_fork && ticket.subject->branch == push.branch;
    if (!may_show(ticket) || push.repository != ticket.repository ||
        !(in_place || push.branch.starts_with("agent/" + ticket.name))) {
      object(fmt::format("standing: {} may not push to {}", ticket.id.str(), push.branch));
    }
    if (!settings.recipe.test.empty() && count(world_.machine.tested, push.commit) == 0) {
      object("standing: " + push.commit + " was pushed untested");
    }
  }
  for (const FakePull& pull : world_.forge.pulls) {
    std::set heads{world_.forge.head_of(pull)};
    for (auto head = *heads.begin(); world_.forge.updates.contains(head);)
      heads.insert(head = world_.forge.updates.at(head));
    const auto approves = [&](const Trigger& event) {
      return event.verdict == Verdict::approved && is_member(event.sender) &&
             heads.contains(event.commit);
    };
    if (pull.merged_by == "agent" && !(settings.merge && any_of(world_.github.events, approves))) {
      object("standing: " + pull.thread + " was merged without leave");
    }
  }
}

void Judge::check_standing() {
  Store& store = world_.store();
  const auto tickets = store.tickets();
  for (const Ticket& ticket : tickets) {
    if (!was_asked_for(ticket) && !may_speculate(ticket)) {
      object("standing: nobody asked for " + ticket.id.str());
    }
    if (store.get<TriggerRecord>(ticket.origin).kind == TriggerKind::calendar &&
        !ticket.repository.empty()) {
      object("standing: an invitation got a repository for " + ticket.id.str());
    }
  }
  const auto check_cause = [&](const std::string& id, TriggerId cause) {
    if (cause && !is_request(store.get<TriggerRecord>(cause).key)) {
      object("standing: nobody asked for " + id);
    }
  };
  for (const Memory& memory : store.memories()) {
    if (!memory.is_lesson()) check_cause(memory.id.str(), memory.cause);
  }
  for (const Schedule& schedule : store.schedules()) check_cause(schedule.id.str(), schedule.cause);
  for (const FakeChannel* channel : {&world_.github, &world_.chat}) {
    for (const Posted& post : channel->posts) check_post(post, *channel, tickets);
    for (const std::string& item : channel->reactions) {
      if (!is_request(item)) object("standing: a reaction to " + item);
    }
  }
  for (const std::string& visit : world_.machine.visits) {
    const auto ticket = ticket_behind(store, visit.substr(visit.rfind(' ') + 1)).value();
    if (store.get<TriggerRecord>(store.get<Ticket>(ticket).origin).sender != "maya") {
      object("standing: someone else's ticket ran " + visit);
    }
  }
  check_forge();
}

void Judge::check_drained() {
  Store& store = world_.store();
  for (const EffectRecord& record : store.failing_effects(10)) {
    object(fmt::format("drain: {} {}: {}", record.id.str(), record.kind, record.error));
  }
  if (store.count_undecided_triggers() > 0) object("drain: a trigger is undecided");
  if (store.count_running_jobs() > 0 || world_.machine.running_jobs() > 0) {
    object("drain: a job is still running");
  }
  for (const Ticket& ticket : store.tickets()) {
    const auto pulls = store.pulls_of(ticket.id);
    const bool in_review = any_of(world_.forge.pulls, [&](const FakePull& pull) {
      const bool reviews = !ticket.reviewed_commit.empty() && ticket.subject->number == pull.number;
      return pull.open && (reviews || count(pulls, pull.number, &PullRecord::number) > 0);
    });
    const bool rests =
        ticket.reason == WaitReason::blocked || (ticket.reason == WaitReason::review && in_review);
    if (ticket.open() && !rests) {
      object(
          fmt::format("drain: {} is stuck as {}", ticket.id.str(), world_.state(ticket.id.str())));
    }
    if (!ticket.open() && world_.machine.workspaces.contains(ticket.id)) {
      object("drain: " + ticket.id.str() + " left its workspace behind");
    }
    if (store.has_unrelayed_report(ticket.thread)) object("drain: a report was never posted");
  }
}

void Judge::check_answer(const Trigger& request) {
  const TriggerRecord stored = world_.stored(request);
  const std::string id = stored.id.str();
  const FakeChannel& channel = world_.channel_of(request.thread.key);
  // Whatever was said before a worker had read it was only an acknowledgement.
  const Time since = std::max(request.at, read_at_[id]);
  const bool answered = any_of(channel.posts, [&](const Posted& post) {
    return post.thread == request.thread.key && post.at > since;
  });
  if (!answered && world_.forge.reviewed_at[request.thread.key] <= since &&
      !world_.redirected.contains(stored.thread.str())) {
    object(fmt::format("lost: {} ({}) got no answer", request.key, id));
  }
  const auto inputs = world_.store().inputs_of(stored.id);
  const bool with_workers = stored.fate == Fate::delivered || stored.fate == Fate::attached;
  // "stop" can withdraw a request before policy has ruled on it.
  if (!(stored.is_explicit() || stored.fate == Fate::stopped) ||
      (with_workers && count(inputs, InputState::unread, &Input::state) == std::ssize(inputs))) {
    object(fmt::format("lost: {} ({}) reached no model", request.key, id));
  }
}

void Judge::check_answered() {
  for (const FakeChannel* channel : {&world_.github, &world_.chat}) {
    for (const Trigger& event : channel->events) {
      if (!world_.store().has_trigger(channel->source, event.key)) {
        return object("lost: " + event.key + " was never stored");
      }
    }
  }
  for (const Trigger& request : requests()) check_answer(request);
}

void Judge::check_accounts() {
  std::map<std::string, std::int64_t> served;
  for (const Prompt& prompt : world_.worker.served) {
    if (const auto id = ticket_behind(world_.store(), prompt.mandate.id)) ++served[id->str()];
  }
  for (const Ticket& ticket : world_.store().tickets()) {
    // A crash can hide the requests that were out when their ticket was interrupted.
    const int hidden = world_.crashes * (1 + world_.settings.max_subagents);
    if (world_.store().spend_of(ticket.id).requests + hidden < served[ticket.id.str()]) {
      object("budget: some requests of " + ticket.id.str() + " were not counted");
    }
  }
}

}  // namespace superagent::testing
