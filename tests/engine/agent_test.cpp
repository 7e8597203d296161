// Tickets whose worker is an outside coding agent.
#include "superagent/ports/agent.hpp"

#include "story.hpp"

namespace superagent::testing {
namespace {

// Gives the planned stretches. After those it is in a command that never ends.
class FakeAgent final : public Agent {
 public:
  explicit FakeAgent(Timeline& timeline) : timeline_{timeline} {}

  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    if (!std::exchange(running, true)) ++starts;
    mounted = request.workspace->recipe.mounts;
    told.emplace_back();
    for (const Message& message : request.messages) {
      if (message.speaker != Speaker::assistant) told.back() += message.text;
    }
    const TicketId ticket = request.workspace->ticket;
    open_[ticket] = std::move(done);
    if (planned.empty()) return;
    const auto reply = planned.front();
    planned.pop_front();
    running = reply || reply.error().kind != ErrorKind::permanent;
    end_stretch(ticket, reply);
  }

  std::vector<std::string> mounts() const override { return {"/opt/agent"}; }
  bool is_running(TicketId) const override { return running; }
  void hurry(TicketId ticket) override { end_stretch(ticket, ModelReply{.goes_on = true}); }

  void dismiss(TicketId ticket) override {
    running = false;
    hurry(ticket);
  }

  std::deque<Result<ModelReply>> planned;
  std::vector<std::string> told;  // For each stretch.
  std::vector<std::string> mounted;
  bool running = false;
  int starts = 0;

 private:
  void end_stretch(TicketId ticket, const Result<ModelReply>& reply) {
    if (const auto done = std::exchange(open_[ticket], {})) {
      timeline_.for_daemon(50ms, [done, reply] { done(reply); });
    }
  }

  Timeline& timeline_;
  std::map<TicketId, Done<ModelReply>> open_;
};

constexpr Usage one_request{.input = 1000, .output = 10};

ModelReply works(const std::string& record, Usage usage = one_request) {
  return {.message = {.text = record}, .goes_on = true, .usage = usage};
}

ModelReply uses(const ToolCall& tool) {
  return {.message = {.calls = {tool}}, .usage = one_request};
}

ModelReply says(const std::string& words) { return {.message = {.text = words}}; }

class Agents : public Story {
 protected:
  Agents() {
    agents["guest"] = &agent;
    settings.defaults.agent = "guest";
  }

  void mention() {
    writes("maya", "@agent 29 February fails");
    run_for(10s);
  }

  void restart() {
    agent.running = false;
    crash();
    run_for(1min);
  }

  std::int64_t requests() { return store().get<Ticket>(TicketId{1}).requests; }

  FakeAgent agent{timeline};
};

TEST_F(Agents, OneIsToldEachThingOnceAndPaysOnlyForItsRequests) {
  agent.planned = {works("[started] ls"), works("", {}), uses(call("fetch")),
                   uses(report("ready", "It is fine."))};
  ask();
  EXPECT_THAT(agent.told, ElementsAre(HasSubstr("29 February"), "", "", Not(IsEmpty())));
  EXPECT_THAT(replies(), ElementsAre("On it.", HasSubstr("It is fine.")));
  EXPECT_EQ(requests(), 3);
  EXPECT_THAT(agent.mounted, ElementsAre("/opt/agent"));
  EXPECT_THAT(worker.served, IsEmpty());
  EXPECT_FALSE(agent.running);
}

TEST_F(Agents, OurShellIsNotAmongItsTools) {
  agent.planned = {uses(start("true"))};
  mention();
  EXPECT_THAT(agent.told.back(), HasSubstr("there is no tool `start`"));
}

TEST_F(Agents, ATicketWithNoRepositoryGetsOurOwnWorker) {
  router.will({accept({{"repository", "none"}})});
  worker.will({report("ready", "Hello.")});
  ask("@agent hello", "general");
  EXPECT_EQ(worker.served.size(), 1U);
  EXPECT_EQ(agent.starts, 0);
}

TEST_F(Agents, ATeammateInterruptsItAndAStrangerDoesNot) {
  mention();
  writes("mallory", "me too");
  run_for(10s);
  command("pause");
  run_for(10s);
  command("resume");
  run_for(10s);
  EXPECT_THAT(agent.told, ElementsAre(HasSubstr("29 February"), ""));
  writes("maya", "also 30 February");
  run_for(10s);
  EXPECT_THAT(agent.told.back(), HasSubstr("also 30 February"));
  EXPECT_EQ(agent.starts, 1);
}

TEST_F(Agents, WordsThatComeDuringABackoffAreNotLeftWaiting) {
  agent.planned = {std::unexpected{Error{ErrorKind::transient, "Busy.", "", 1min}}};
  mention();
  writes("maya", "also 30 February");
  run_for(2min);
  EXPECT_THAT(agent.told, ElementsAre(HasSubstr("29 February"), "", HasSubstr("also 30 February")));
}

TEST_F(Agents, AFreshOneGetsTheMandateAndTheEndOfALongHistory) {
  for (int step = 0; step < 250; ++step) {
    agent.planned.emplace_back(
        works("step " + std::to_string(step) + "." + repeated("x", 4000), {.input = 120'000}));
  }
  mention();
  run_for(1min);
  EXPECT_EQ(std::ranges::count(agent.told, ""), 250);  // So it was never asked for a summary.
  restart();
  EXPECT_THAT(agent.told.back(),
              AllOf(HasSubstr("29 February"), HasSubstr("step 249."), Not(HasSubstr("step 9."))));
  EXPECT_LT(agent.told.back().size(), 40'000U);
}

TEST_F(Agents, TheBudgetParksItAndContinueStartsAFreshOne) {
  settings.budget.ticket_requests = 2;
  agent.planned = {works("first"), works("second"), uses(report("ready", "Done."))};
  ask();
  EXPECT_EQ(state(), "waiting budget");
  EXPECT_FALSE(agent.running);
  ask("@agent continue");
  EXPECT_THAT(agent.told.back(), AllOf(HasSubstr("29 February"), HasSubstr("second")));
  EXPECT_EQ(state(), "done");
}

TEST_F(Agents, PlainWordsGetAReminderAndThenCountAsTheReport) {
  agent.planned = {says("Hm."), works("[started] ls"), says("It is fine.")};
  ask();
  EXPECT_THAT(agent.told.at(1), HasSubstr("call `report`"));
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("It is fine."), Not(HasSubstr("ls"))));
}

TEST_F(Agents, ThreeFailuresWithNoFinishedTurnBetweenThemEndTheTicket) {
  const auto crashes = refuse("It ended.\nout of memory");
  agent.planned = {crashes,    crashes, says("Hm."),         crashes,
                   works("a"), crashes, uses(call("fetch")), crashes};
  mention();
  run_for(5min);
  EXPECT_EQ(agent.starts, 5);
  EXPECT_EQ(state(), "failed");
  EXPECT_THAT(replies().back(),
              HasSubstr("`guest` failed 3 times. It ended.\n\n```\nout of memory"));
}

TEST_F(Agents, AReportForgivesEarlierFailures) {
  const auto crashes = refuse("It ended.");
  agent.planned = {crashes, crashes, uses(report("blocked", "Which year?")), crashes,
                   uses(report("ready", "Done."))};
  ask();
  ask("@agent 2024");
  EXPECT_EQ(state(), "done");
}

TEST_F(Agents, AFreshOneGetsTheQuietNoticesThatWaitForIt) {
  agent.planned = {works("first")};
  mention();
  Input notice{.session = store().get<Ticket>(TicketId{1}).session,
               .wakes = false,
               .line = R"({"type":"notice","id":"tk1","text":"The workspace was rebuilt."})"};
  store().atomically([&] { store().insert(notice); });
  command("pause", {{"ticket", "tk1"}});
  run_for(10s);
  command("resume", {{"ticket", "tk1"}});
  run_for(10s);
  EXPECT_THAT(agent.told.back(), HasSubstr(notice.line + "\n"));
}

TEST_F(Agents, ItsLeaveForARequestEndsWhenOtherWorkReachesASharedCap) {
  settings.budget.daily_tokens = 1'000'000;
  mention();
  agent.planned = {works("much", {.input = 2'000'000})};
  writes("maya", "@agent and this", other_issue);
  run_for(10s);
  EXPECT_EQ(state(), "waiting budget");
}

TEST_F(Agents, OneThatLeavesTheConfigFailsItsTicketsClearly) {
  mention();
  agents.clear();
  restart();
  EXPECT_THAT(replies().back(), HasSubstr("`guest`, is no longer configured"));
}

}  // namespace
}  // namespace superagent::testing
