#include "fakes/scenario.hpp"

#include "superagent/base/json.hpp"
#include "superagent/engine/views.hpp"

namespace superagent::testing {

Scenario::Scenario()
    : github{timeline,
             "github",
             {{"acme/gadgets", "github", true},
              {"acme/vault", "github", false},
              {"acme/widgets", "github", true}}} {
  settings.defaults.review_rounds = 0;
  timeline.mishap_of = [this](const std::string& call) {
    ++calls[call];
    auto& [mishap, times] = planned_[call];
    return times-- > 0 ? mishap : Mishap{};
  };
}

Scenario::~Scenario() { timeline.kill(); }

void Scenario::boot() {
  started_ = true;
  timeline.revive();
  timeline.note("daemon", "starts");
  auto opened = Store::open(store_file);
  if (!opened) {
    timeline.note("daemon", opened.error().cause);
    timeline.kill();
    return bury();
  }
  store_ = std::move(*opened);
  engine_ = Engine::start(*store_,
                          {timeline,
                           router,
                           worker,
                           machine,
                           {{"github", &github}, {"chat", &chat}},
                           {{"github", &forge}},
                           tools,
                           agents,
                           {{"strong", &strong}},
                           &reviewer},
                          settings);
  github.connect(*engine_);
  chat.connect(*engine_);
}

void Scenario::bury() {
  ++crashes;
  engine_.reset();
  store_.reset();
  machine.drop_jobs();
  if (loses_power) disk.lose_power();
  timeline.after(downtime, [this] { boot(); });
}

void Scenario::crash() {
  timeline.note("CRASH", "between turns");
  timeline.kill();
  if (engine_) bury();
}

void Scenario::reload() {
  if (timeline.alive()) engine_->reconfigure(settings);
}

bool Scenario::run_until(const std::function<bool()>& condition, Duration limit) {
  const Time end = timeline.true_now() + limit;
  if (!started_) boot();
  do {
    if (engine_ && !timeline.alive()) bury();
    if (engine_ && condition()) return true;
  } while (timeline.step(end));
  return false;
}

void Scenario::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

void Scenario::run_until_idle() {
  const auto idle = [this] { return timeline.quiet() && store_->count_pending_effects() == 0; };
  if (!run_until(idle, 24h)) throw std::runtime_error{"the daemon never came to rest"};
}

FakeChannel& Scenario::channel_of(const std::string& thread) {
  return thread.contains('#') ? github : chat;
}

Trigger Scenario::writes(const std::string& sender, const std::string& text,
                         const std::string& thread) {
  return channel_of(thread).write(thread, sender, text);
}

Trigger Scenario::opens_issue(const std::string& sender, const std::string& text,
                              const std::string& thread) {
  return github.write(thread, sender, text, {.kind = TriggerKind::issue_opened});
}

Trigger Scenario::ask(const std::string& text, const std::string& thread) {
  const Trigger request = writes("maya", text, thread);
  run_until_idle();
  return request;
}

void Scenario::send_command(const std::string& name, const Arguments& arguments,
                            Done<std::string> done) {
  timeline.note("operator", name + " " + json_object(arguments));
  if (timeline.alive()) engine_->command(name, Json(arguments), std::move(done));
}

std::string Scenario::command(const std::string& name, const Arguments& arguments) {
  run_until([] { return true; });
  std::optional<std::string> answer;
  send_command(name, arguments, [&](const Result<std::string>& said) {
    answer = said ? *said : "error: " + said.error().message();
  });
  run_until([&] { return answer.has_value(); });
  return answer.value();
}

void Scenario::befall(const std::string& call, Mishap mishap, int times) {
  planned_[call] = {std::move(mishap), times};
}

void Scenario::fail(const std::string& call, ErrorKind kind, int times) {
  befall(call, {Error{kind, "The scripted " + call + " fails."}}, times);
}

std::vector<std::string> Scenario::replies(const std::string& thread) {
  std::vector<std::string> texts;
  for (const Posted& post : channel_of(thread).posts) {
    if (post.thread == thread) texts.push_back(post.text);
  }
  return texts;
}

std::string Scenario::state(const std::string& id) {
  const auto ticket = store_->find<Ticket>(TicketId::parse(id).value());
  if (!ticket) return "none";
  std::string words{name_of(ticket->state)};
  if (ticket->reason != WaitReason::none) words.append(" ").append(name_of(ticket->reason));
  return words;
}

TriggerRecord Scenario::stored(const Trigger& trigger) {
  return store_->triggers_by_key(trigger.key).at(0);
}

std::string Scenario::status(const std::string& pointer) {
  return value_at(dump_json(views::status(*store_, {}, timeline.now())), pointer);
}

std::string Scenario::search(const std::string& query) {
  return dump_json(views::search(*store_, query, {.limit = 50})["matches"]);
}

}  // namespace superagent::testing
