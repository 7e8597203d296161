// Tool servers and skills, as a worker meets them.
#include "story.hpp"
#include "superagent/ports/tools.hpp"

namespace superagent::testing {
namespace {

// Has one tool, for tickets that were asked for.
class FakeTools final : public Tools {
 public:
  explicit FakeTools(Timeline& timeline) : timeline_{timeline} {}

  std::vector<ToolSpec> offered(const ToolUser& user) const override {
    if (user.unasked || timeline_.true_now() < listed_at) return {};
    return {{"docs__find", "Finds.",
             R"({"type":"object","required":[1],"properties":{"text":{"anyOf":[]}}})"}};
  }

  bool await_lists(const ToolUser&, std::function<void()> resume) override {
    if (timeline_.true_now() >= listed_at) return false;
    timeline_.for_daemon(listed_at - timeline_.true_now(), std::move(resume));
    return true;
  }

  void call(const ToolRequest& request, Done<ToolReply> done) override {
    requests.push_back(request);
    running_.insert(request.id);
    timeline_.for_daemon(latency, [this, id = request.id, done] {
      if (running_.erase(id) > 0) done(reply);
    });
  }

  std::vector<EffectId> under_way() const override { return {running_.begin(), running_.end()}; }
  void cancel(EffectId id) override { cancelled += running_.erase(id); }

  Time listed_at{};
  Duration latency = 1s;
  Result<ToolReply> reply = ToolReply{"Page 7."};
  std::vector<ToolRequest> requests;
  std::size_t cancelled = 0;

 private:
  Timeline& timeline_;
  std::set<EffectId> running_;
};

class OutsideTools : public Story {
 protected:
  OutsideTools() { tools = &servers; }

  void start_slow_call() {
    servers.latency = 1h;
    writes("maya", "@agent look it up");
    ASSERT_TRUE(run_until([&] { return !servers.requests.empty(); }));
  }

  FakeTools servers{timeline};
  const ToolCall find = call("docs__find", {{"text", "leap"}});
};

TEST_F(OutsideTools, AWorkerCallsOneWhateverItsSchemaAndTheRouterHasNone) {
  worker.will({find,
               {.name = "docs__find"},
               {.name = "docs__find", .arguments = "[1]"},
               call("docs__drop")});
  ask();
  EXPECT_THAT(worker.served.at(1).results,
              ElementsAre("Page 7.", "Page 7.", HasSubstr("must be of type object"),
                          HasSubstr("no tool `docs__drop`")));
  ASSERT_EQ(servers.requests.size(), 2U);
  EXPECT_EQ(servers.requests[0].arguments, R"({"text":"leap"})");
  EXPECT_EQ(servers.requests[0].user.repository, "acme/widgets");
  EXPECT_EQ(servers.requests[1].arguments, "{}");
  EXPECT_THAT(router.served.at(0).tools, Not(Contains("docs__find")));
}

TEST_F(OutsideTools, TheFirstRequestWaitsForTheList) {
  servers.listed_at = timeline.true_now() + 10s;
  ask();
  EXPECT_THAT(worker.served.at(0).tools, Contains("docs__find"));
  for (const Prompt& prompt : worker.served) EXPECT_EQ(prompt.tools, worker.served[0].tools);
  EXPECT_EQ(forge.pulls.size(), 1U);
}

TEST_F(OutsideTools, AFailureOfAnyKindIsTheCallsResult) {
  servers.reply = superagent::fail(ErrorKind::transient, "It is away.");
  worker.will({find});
  ask();
  EXPECT_THAT(worker.served.at(1).results, ElementsAre("error: It is away."));
  EXPECT_EQ(servers.requests.size(), 1U);
}

TEST_F(OutsideTools, ACallIsNotRepeatedAfterACrash) {
  worker.will({find});
  start_slow_call();
  crash();
  run_until_idle();
  EXPECT_THAT(results(worker), Contains(HasSubstr("may or may not have taken effect")));
  EXPECT_EQ(servers.requests.size(), 1U);
}

TEST_F(OutsideTools, StoppingTheTicketCancelsTheCall) {
  worker.will({find});
  start_slow_call();
  run_for(1min);
  EXPECT_EQ(servers.cancelled, 0U);
  command("stop", {{"ticket", "tk1"}});
  EXPECT_EQ(servers.cancelled, 1U);
}

TEST_F(OutsideTools, ASubagentHasThemAndStoppingItCancelsItsCall) {
  worker.script = [&](const Prompt& prompt) -> Step {
    if (prompt.mandate.text == "Look") return {find};
    if (!prompt.inputs_of("mandate").empty()) return {call("subagent", {{"task", "Look"}})};
    if (!prompt.inputs_of("trigger").empty())
      return {call("stop", {{"job", "jb1"}}), report("ready", "Left.")};
    return Step::words("Waiting.");
  };
  start_slow_call();
  writes("maya", "@agent never mind that");
  run_for(1min);
  EXPECT_EQ(servers.cancelled, 1U);
}

TEST_F(OutsideTools, ATicketThatNobodyAskedForSaysSo) {
  settings.defaults.policy.mode = Mode::auto_;
  worker.will({find});
  opens_issue("maya", "29 February fails");
  run_until_idle();
  EXPECT_THAT(worker.served.at(1).results, ElementsAre(HasSubstr("no tool `docs__find`")));
  EXPECT_THAT(servers.requests, IsEmpty());
}

TEST_F(OutsideTools, TheMandateListsSkillsWithinItsRoom) {
  forge.skills = {{"release", "Ours.", "abc123"}};
  settings.skills = {{"release", "Theirs.", "/skills/release"},
                     {"style", "House.", "/maya's/style"}};
  for (int number = 0; number < 50; ++number)
    settings.skills.push_back({std::to_string(number), repeated("x", 1000), "/skills"});
  ask();
  const Line& mandate = worker.served.at(0).mandate;
  EXPECT_THAT(mandate.at("/skills/0/load"), HasSubstr("git archive abc123 |"));
  EXPECT_THAT(mandate.at("/skills/1/load"), StartsWith(R"(d='/maya'\''s/style' && )"));
  EXPECT_THAT(mandate.at("/workspace/warnings/0"), HasSubstr("no room to list"));
  EXPECT_LT(mandate.at("/skills").size(), 24'000U);
}

}  // namespace
}  // namespace superagent::testing
