#include "superagent/engine/engine.hpp"

#include <algorithm>

#include "effects/executor.hpp"
#include "effects/trouble.hpp"
#include "intake/intake.hpp"
#include "operator/commands.hpp"
#include "operator/retention.hpp"
#include "router/router.hpp"
#include "router/schedules.hpp"
#include "sessions/outside_tools.hpp"
#include "sessions/session.hpp"
#include "sessions/window.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/deliver.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/budget.hpp"
#include "tickets/pool.hpp"
#include "tickets/relocation.hpp"
#include "tickets/slots.hpp"
#include "tickets/workspace.hpp"
#include "worker/setup.hpp"
#include "worker/worker.hpp"

namespace superagent::engine {
namespace {

// Bounds how long a step of the wall clock can go unnoticed.
constexpr Duration longest_sleep = 1min;
constexpr Duration storage_retry = 1s;
const std::string write_probe = "write probe";

class TransactionalEngine final : public Engine {
 public:
  TransactionalEngine(Store& store, Ports ports, Settings settings)
      : ports_{std::move(ports)},
        context_{store,
                 Catalog{ports_},
                 std::move(settings),
                 {{SessionRole::router, &router_behaviour()},
                  {SessionRole::worker, &worker_behaviour()},
                  {SessionRole::subagent, &subagent_behaviour()},
                  {SessionRole::reviewer, &reviewer_behaviour()},
                  {SessionRole::setup, &setup_behaviour()},
                  {SessionRole::agent, &agent_behaviour()}}} {
    for (const auto& [source, channel] : ports_.channels) unready_.insert(source);
    submit({[this] { take_up(); }});
    if (unready_.empty()) submit({[this] { become_ready(); }});
  }

  void receive(Delivery delivery, Done<Tally> done) override {
    for (const Repository& repository : delivery.repositories) listed_.insert(repository.name);
    ask<Tally>([this, delivery = std::move(delivery)] { return take_in(context_, delivery); },
               std::move(done));
  }

  std::optional<std::string> cursor(const std::string& key) override {
    return store().fact(fact::cursor + key);
  }

  bool has_trigger(const std::string& source, const std::string& key) override {
    return store().has_trigger(source, key);
  }

  std::vector<FollowedPull> followed_pulls() override {
    std::vector<FollowedPull> pulls;
    std::set<ThreadId> seen;
    for (const PullRecord& pull : store().followed_pulls()) {
      if (seen.insert(pull.thread).second) {
        pulls.push_back({pull.repository, pull.number, pull.active_at});
      }
    }
    return pulls;
  }

  void ready(const std::string& source) override {
    if (unready_.erase(source) > 0 && unready_.empty()) submit({[this] { become_ready(); }});
  }

  void set_problem(const std::string& part, std::optional<Error> problem) override {
    if (!problem) {
      if (problems_.erase(part) > 0) submit({[this, part] { store().erase_problem(part); }});
      return;
    }
    const std::string text = log::redact(problem->message());
    if (std::exchange(problems_[part], text) == text) return;
    log::warning("{}: {}", part, text);
    submit({[this, part, text] { store().put_problem({part, text, context_.now()}); }});
  }

  void reconfigure(Settings settings) override {
    context_.settings = std::move(settings);
    submit({[this] { apply_settings(); }});
  }

  std::optional<Error> storage_problem() const override { return storage_problem_; }

  std::vector<RecentWorkspace> recent_workspaces() override {
    return engine::recent_workspaces(context_);
  }

  void show_setup(TicketId ticket, std::string progress) override {
    submit({[this, ticket, progress] { note_setup(context_, ticket, progress); }});
  }

  void command(const std::string& name, const Json& arguments, Done<std::string> done) override {
    ask<std::string>(prepare_command(context_, name, arguments), std::move(done));
  }

 private:
  Store& store() { return context_.store; }

  void take_up() {
    if (!store().fact(fact::instance)) store().set_fact(fact::instance, random_hex(12));
    store().erase_facts(fact::ready);
    for (const Problem& problem : store().problems()) store().erase_problem(problem.part);
    recover_effects(context_);
    requeue_restored_tickets(context_);
    schedule_tidying(context_);
    apply_settings();
  }

  void apply_settings() {
    forget_learnt_windows(context_);
    adopt_configured_schedules(context_);
    review_budgets(context_);
    reconsider_placements(context_);
  }

  void become_ready() {
    store().set_fact(fact::ready, "");
    for (RepositoryRecord& repository : store().repositories()) {
      repository.listed = listed_.contains(repository.name);
      store().put_repository(repository);
    }
  }

  // Runs `work` in the next turn, and answers once that is durable.
  template <class T>
  void ask(std::function<Result<T>()> work, Done<T> done) {
    const auto answer = std::make_shared<Result<T>>();
    submit({.apply = [answer, work = std::move(work)] { *answer = work(); },
            .on_fault =
                [answer](const std::string& fault) {
                  *answer = fail(ErrorKind::transient, "Internal fault: " + fault + ".");
                },
            .done =
                [answer, done = std::move(done)](const Result<>& durable) {
                  if (done) done(durable ? *answer : std::unexpected{durable.error()});
                }});
  }

  void submit(Event event) {
    events_.push_back(std::move(event));
    wake_after(0ms);
  }

  void wake_after(Duration delay) {
    if (turn_is_due_) return;
    turn_is_due_ = delay <= 0ms;
    ports_.clock.wake_after(std::clamp(delay, 0ms, longest_sleep), [this] { turn(); });
  }

  void turn() {
    turn_is_due_ = false;
    auto events = std::exchange(events_, {});
    std::vector<EffectRecord> claimed;
    std::vector<EffectId> abandoned;
    std::optional<Time> next;
    try {
      store().atomically([&] {
        // A turn that writes nothing would succeed on a full disk too.
        if (storage_problem_) store().set_fact(write_probe, random_hex(12));
        for (const Event& event : events) apply(event);
        advance_all();
        if (std::chrono::abs(context_.now() - errors_reviewed_) >= 10s) {
          errors_reviewed_ = context_.now();
          clear_outlived_errors(context_);
        }
        claimed = claim_effects(context_);
        abandoned = abandoned_tool_calls(context_, ports_.tools);
        next = store().next_effect_time();
      });
    } catch (const std::exception& failure) {
      return postpone(std::move(events), failure);
    }
    if (std::exchange(storage_problem_, std::nullopt)) log::info("the store works again");

    cancel_tool_calls(ports_.tools, abandoned);
    if (next) wake_after(*next - context_.now());
    for (const Event& event : events) {
      if (event.done) deliver(event.done, {});
    }
    for (const EffectRecord& record : claimed) {
      start_effect(context_, ports_, record,
                   lifetime_.guard([this](Event event) { submit(std::move(event)); }));
    }
  }

  // One event's fault costs no other event anything.
  void apply(const Event& event) {
    const auto dirty = context_.dirty;
    try {
      store().atomically(event.apply);
    } catch (const StorageFailure&) {
      throw;
    } catch (const std::exception& fault) {
      log::error("a handler threw: {}", fault.what());
      // Else a session that marks itself dirty and then throws would keep the turn from ending.
      context_.dirty = dirty;
      if (event.on_fault) apply({[&] { event.on_fault(fault.what()); }});
    }
  }

  // Lets sessions and slots catch up with the turn's events.
  void advance_all() {
    do {
      for (const SessionId id : std::exchange(context_.dirty, {})) {
        apply({[&] { advance(context_, id); },
               [&](const std::string&) { advance_later(context_, id); }});
      }
      apply({[&] { fill_slots(context_); }});
    } while (!context_.dirty.empty());
  }

  // Nothing was committed. Senders still have what they sent; outcomes exist only here.
  void postpone(std::vector<Event> events, const std::exception& fault) {
    Error error = describe_store_fault(fault, "written");
    error.kind = ErrorKind::transient;
    if (!std::exchange(storage_problem_, error)) log::error("{}", error.message());
    context_.dirty.clear();
    std::ranges::copy_if(events, std::back_inserter(events_),
                         [](const Event& event) { return !event.done; });
    wake_after(storage_retry);
    for (const Event& event : events) {
      if (event.done) deliver(event.done, std::unexpected{error});
    }
  }

  const Ports ports_;
  Context context_;
  std::vector<Event> events_;
  Time errors_reviewed_{};
  bool turn_is_due_ = false;
  std::optional<Error> storage_problem_;
  std::set<std::string> unready_;
  std::set<std::string> listed_;
  std::map<std::string, std::string> problems_;
  Lifetime lifetime_;  // Adapters outlive the engine, and so do the callbacks that they hold.
};

}  // namespace
}  // namespace superagent::engine

std::unique_ptr<superagent::Engine> superagent::Engine::start(Store& store, Ports ports,
                                                              Settings settings) {
  return std::make_unique<engine::TransactionalEngine>(store, std::move(ports),
                                                       std::move(settings));
}
