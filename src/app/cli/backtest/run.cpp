#include "run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::embedded {
extern const std::string_view backtest_md;
}

namespace superagent::app::backtest {
namespace {

constexpr TicketId ticket_id{1};
constexpr Duration poll_interval = 100ms;
constexpr Duration clock_interval = 5s;
constexpr int max_failures = 6;
constexpr int searched_effects = 20;
constexpr std::size_t max_passage_bytes = 8000;
const std::string elapsed_fact = "backtest/elapsed";

// Nobody reads the report, so nothing is paid for passing it on.
class NoRouter final : public Model {
 public:
  void complete(const ModelRequest&, Done<ModelReply> done) override {
    unanswered_ = std::move(done);
  }

 private:
  Done<ModelReply> unanswered_;
};

void add_passages(Store& store, SessionId session, const std::string& model,
                  std::vector<Passage>& passages) {
  for (const Message& message : store.history(session, {})) {
    std::vector<std::string> parts;
    if (!message.text.empty()) parts.push_back(message.text);
    for (const ToolCall& call : message.calls) parts.push_back(call.name + " " + call.arguments);
    for (std::string& part : parts) part = head_and_tail(part, max_passage_bytes);
    passages.push_back({message.speaker == Speaker::assistant ? model
                        : message.speaker == Speaker::user    ? "input to the " + model
                                                              : "result",
                        join(parts, "\n")});
  }
}

Config with_past(Config config, const std::filesystem::path& folder) {
  config.state_dir = folder;
  config.local_repositories = {{config.settings.repositories.begin()->first, past_in(folder)}};
  return config;
}

class EngineRun final : public Run {
 public:
  EngineRun(os::Loop& loop, const Variant& variant, const std::filesystem::path& folder,
            std::unique_ptr<Store> store, Meter& meter, std::function<void(Ending)> done)
      : config_{with_past(variant.config, folder)},
        store_{std::move(store)},
        meter_{meter},
        clock_{loop},
        adapters_{loop, config_, machine_options(config_, folder)},
        timer_{loop},
        done_{std::move(done)},
        began_{steady_now() - Duration{std::stoll(store_->fact(elapsed_fact).value_or("0"))}} {
    const Ports real = adapters_.ports(clock_);
    worker_ = metered(meter, real.worker_model, variant.config.models.at("worker"));
    reviewer_ = metered(meter, real.reviewer_model ? *real.reviewer_model : real.worker_model,
                        variant.reviewer());
    Ports ports{.clock = clock_,
                .router_model = router_,
                .worker_model = *worker_,
                .machine = real.machine,
                .forges = real.forges,
                .reviewer_model = reviewer_.get()};
    if (const std::string& name = variant.settings().agent; !name.empty()) {
      agent_ = metered(meter, *real.agents.at(name), variant.worker());
      ports.agents[name] = agent_.get();
    }
    engine_ = Engine::start(*store_, std::move(ports), config_.settings);
  }

  Result<> begin(const Task& task) {
    if (auto started = adapters_.start(*engine_); !started) return started;
    const auto ticket = store_->find<Ticket>(ticket_id);
    const auto ignore = [](const Result<std::string>&) {};
    if (!ticket) {
      engine_->command("assign",
                       {{"repository", config_.local_repositories.begin()->first},
                        {"name", "task"},
                        {"text", task.text},
                        {"mandate", trim(embedded::backtest_md)}},
                       ignore);
    } else if (ticket->hold == Hold::provider) {
      engine_->command("resume", {{"ticket", ticket_id.str()}}, ignore);
    }
    for (const EffectRecord& effect : store_->failing_effects(searched_effects)) {
      earlier_failures_[effect.id] = effect.attempts;
      engine_->command("retry", {{"id", effect.id.str()}}, ignore);
    }
    engine_->command("ping", Json::object(), [this](const Result<std::string>&) {
      timer_.start(0ms, [this] { watch(); });
    });
    return {};
  }

  Spend spend() override { return store_->spend_of(ticket_id); }

 private:
  void watch() {
    if (const auto problem = engine_->storage_problem())
      return end(Obstacle::outage, problem->message());
    const auto ticket = store_->get<Ticket>(ticket_id);
    if (ticket.hold == Hold::provider)
      return end(Obstacle::of_its_own, "The provider refused to go on.");
    if (!meter_.refusal.empty()) return end(Obstacle::outage, meter_.refusal);
    if (ticket.state > TicketState::working) return conclude(ticket);
    for (const EffectRecord& effect : store_->failing_effects(searched_effects)) {
      int& earlier = earlier_failures_[effect.id];
      if (effect.error == cap_is_near) earlier = effect.attempts;
      if (effect.error == cap_is_reached && effect.attempts > earlier)
        return end(Obstacle::cap, effect.error);
      // The daemon would wait out any outage, but here a person is waiting.
      const bool is_hopeless =
          effect.state == EffectState::dead || effect.attempts - earlier >= max_failures;
      if (effect.ticket && is_hopeless) return end(Obstacle::outage, effect.error);
    }
    if (steady_now() - noted_at_ >= clock_interval) note_elapsed();
    timer_.start(poll_interval, [this] { watch(); });
  }

  Duration note_elapsed() {
    noted_at_ = steady_now();
    if (!engine_->storage_problem())
      store_->set_fact(elapsed_fact, std::to_string((noted_at_ - began_).count()));
    return noted_at_ - began_;
  }

  // Only what has passed the gates counts.
  void conclude(const Ticket& ticket) {
    const auto pulls = store_->pulls_of(ticket_id);
    const char* why = ticket.hold == Hold::budget            ? "Its budget ran out."
                      : ticket.reason == WaitReason::blocked ? "It asked a question."
                                                             : "It published nothing.";
    Ending ending = ending_with(ticket.launched ? why : ticket.detail);
    ending.attempt.score = ticket.launched ? Score::unresolved : Score::unscored;
    if (!pulls.empty()) ending.published = pulls.back().head;
    add_passages(*store_, ticket.session, "worker", ending.attempt.transcript);
    for (const Job& job : store_->latest_jobs(ticket_id, -1)) {
      if (!job.subagent) continue;
      // A reviewer that answered without a verdict is the variant's own weakness.
      if (job.ending.starts_with("given up") && !job.ending.ends_with("no verdict") &&
          !pulls.empty()) {
        ending.attempt.score = Score::unscored;
        ending.attempt.remark = fmt::format("Its review was {}.", job.ending);
      }
      add_passages(*store_, job.subagent,
                   std::string{name_of(store_->get<Session>(job.subagent).role)},
                   ending.attempt.transcript);
    }
    std::exchange(done_, {})(std::move(ending));
  }

  Ending ending_with(std::string remark) {
    const std::chrono::duration<double> elapsed = note_elapsed();
    return {{.remark = std::move(remark), .spend = spend(), .seconds = elapsed.count()}};
  }

  void end(Obstacle obstacle, std::string why) {
    Ending ending = ending_with(std::move(why));
    ending.obstacle = obstacle;
    std::exchange(done_, {})(std::move(ending));
  }

  const Config config_;
  std::unique_ptr<Store> store_;
  const Meter& meter_;
  LoopClock clock_;
  Adapters adapters_;
  NoRouter router_;
  std::unique_ptr<Model> worker_;
  std::unique_ptr<Model> reviewer_;
  std::unique_ptr<Agent> agent_;
  std::unique_ptr<Engine> engine_;
  os::Timer timer_;
  std::function<void(Ending)> done_;
  const Time began_;
  Time noted_at_ = steady_now();
  std::map<EffectId, int> earlier_failures_;
};

std::filesystem::path store_in(const std::filesystem::path& folder) { return folder / "run.db"; }

}  // namespace

Spend spend_in(const std::filesystem::path& folder) {
  const auto store = Store::open_read_only(store_in(folder));
  return store ? (*store)->spend_of(ticket_id) : Spend{};
}

Result<std::unique_ptr<Run>> Run::start(os::Loop& loop, const Variant& variant, const Task& task,
                                        const std::filesystem::path& folder, Meter& meter,
                                        std::function<void(Ending)> done) {
  auto store = Store::open(store_in(folder));
  if (!store) return std::unexpected{store.error()};
  auto run =
      std::make_unique<EngineRun>(loop, variant, folder, std::move(*store), meter, std::move(done));
  if (auto begun = run->begin(task); !begun) return std::unexpected{begun.error()};
  return run;
}

}  // namespace superagent::app::backtest
