// An operator's shell in a worker's sandbox, as the engine sees it.
#include "superagent/engine/takeover.hpp"

#include "story.hpp"

namespace superagent::testing {
namespace {

class TakeOver : public Story {
 protected:
  std::string take_over(const std::string& message = "") {
    return command("take_over", {{"ticket", "tk1"}, {"mark", "m1"}, {"message", message}});
  }
  std::string give_back(const std::string& changes = "") {
    return command("give_back", {{"ticket", "tk1"}, {"changes", changes}});
  }
  std::optional<Takeover> takeover() { return takeover_of(store(), settings, TicketId{1}); }
};

TEST_F(TakeOver, PausesTheWorkerAndTellsItWhatChanged) {
  start_long_work();
  EXPECT_THAT(take_over("Use tabs."), HasSubstr("Paused tk1"));
  run_until_idle();
  EXPECT_EQ(machine.running_jobs(), 0U);
  EXPECT_TRUE(takeover()->quiet);
  worker.will({start("git commit"), publish()});
  EXPECT_THAT(give_back("M parser.c"), HasSubstr("goes on"));
  run_until_idle();
  EXPECT_TRUE(saw(worker, "M parser.c"));
  EXPECT_TRUE(saw(worker, "From the operator: Use tabs."));
  EXPECT_FALSE(takeover());
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(TakeOver, IsNotQuietUntilTheWorkersSandboxIsClosed) {
  start_long_work();
  fail("close", ErrorKind::transient, 3);
  send_command("take_over", {{"ticket", "tk1"}, {"mark", "m1"}}, [](const auto&) {});
  ASSERT_TRUE(run_until([&] { return takeover().has_value(); }));
  const int closings = calls["close"];
  EXPECT_FALSE(takeover()->quiet);
  ASSERT_TRUE(run_until([&] { return takeover()->quiet; }));
  EXPECT_GE(calls["close"], closings + 3);
}

TEST_F(TakeOver, LetsNothingStartTheWorkerOrTouchTheWorkspace) {
  ask();
  take_over();
  const auto requests = worker.served.size();
  EXPECT_THAT(take_over(), HasSubstr("already taken over"));
  EXPECT_THAT(command("resume", {{"ticket", "tk1"}}), StartsWith("error:"));
  command("note", {{"ticket", "tk1"}, {"text", "Hurry."}});
  ask("@agent continue");
  ask("@agent one more thing");
  crash();
  const int closings = calls["close"];
  run_for(settings.evict_after * 2);

  EXPECT_EQ(state(), "waiting paused");
  EXPECT_EQ(worker.served.size(), requests);
  EXPECT_EQ(calls["close"], closings);
  EXPECT_EQ(machine.workspaces.size(), 1U);
  EXPECT_THAT(replies(), Contains(HasSubstr("cannot go on while the operator has a shell")));
  EXPECT_THAT(tickets_taken_over(store()), ElementsAre(TicketId{1}));
  give_back();
  run_until_idle();
  EXPECT_TRUE(saw(worker, "one more thing"));
}

TEST_F(TakeOver, EndsWithAStop) {
  start_long_work();
  take_over();
  ask("@agent stop");
  EXPECT_EQ(state(), "stopped");
  EXPECT_FALSE(takeover());
  EXPECT_THAT(machine.workspaces, IsEmpty());
  EXPECT_THAT(give_back(), HasSubstr("already ended"));
}

TEST_F(TakeOver, PutsOffTheEndThatAMergeBrings) {
  ask();
  take_over();
  forge.person_closes(pull(), "omar");
  run_until_idle();
  command("pause", {{"ticket", "tk1"}});
  EXPECT_EQ(machine.workspaces.size(), 1U);
  EXPECT_THAT(give_back("M parser.c"), HasSubstr("has ended meanwhile"));
  run_until_idle();
  EXPECT_EQ(state(), "done");
  EXPECT_THAT(machine.workspaces, IsEmpty());
}

TEST_F(TakeOver, LetsAClosingAnswerTheQuestionOfABlockedTicket) {
  worker.will({start("git commit"), publish()});
  worker.will({report("blocked", "Which year?")});
  ask();
  ASSERT_EQ(state(), "waiting blocked");
  take_over();
  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_THAT(give_back(), HasSubstr("has ended meanwhile"));
}

TEST_F(TakeOver, CostsARestingTicketARequestOnlyIfThereIsNews) {
  ask();
  const auto requests = worker.served.size();
  take_over();
  EXPECT_THAT(give_back(), HasSubstr("goes on waiting"));
  run_for(settings.evict_after * 2);
  EXPECT_EQ(state(), "waiting review");
  EXPECT_EQ(worker.served.size(), requests);
  EXPECT_THAT(machine.workspaces, IsEmpty());

  take_over();
  give_back("A notes");
  run_until_idle();
  EXPECT_TRUE(saw(worker, "A notes"));
}

TEST_F(TakeOver, LeavesAPauseInPlaceFromBeforeOrMeanwhile) {
  start_long_work();
  take_over();
  command("pause", {{"ticket", "tk1"}});
  EXPECT_THAT(give_back("A first"), HasSubstr("stays paused"));
  take_over();
  EXPECT_THAT(give_back("A second"), HasSubstr("stays paused"));
  run_until_idle();
  EXPECT_EQ(state(), "waiting paused");
  EXPECT_FALSE(saw(worker, "A first"));

  command("resume", {{"ticket", "tk1"}});
  run_until_idle();
  EXPECT_TRUE(saw(worker, "A first") && saw(worker, "A second"));
}

TEST_F(TakeOver, RenewsNoBudgetButHeedsARaisedOne) {
  settings.budget.ticket_requests = 1;
  ask();
  take_over();
  command("resume", {{"ticket", "tk1"}});
  EXPECT_THAT(give_back("A notes"), HasSubstr("stays out of budget"));
  run_until_idle();
  EXPECT_EQ(state(), "waiting budget");
  EXPECT_EQ(store().get<Ticket>(TicketId{1}).requests, 1);

  take_over();
  settings.budget.ticket_requests = 100;
  reload();
  run_until_idle();
  EXPECT_EQ(state(), "waiting paused");
  give_back();
  run_until_idle();
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(TakeOver, NeedsAWorkspace) {
  settings.max_workers = 1;
  start_long_work();
  writes("maya", "@agent another", "acme/widgets#2");
  run_for(10s);
  EXPECT_THAT(command("take_over", {{"ticket", "tk2"}}),
              HasSubstr("no workspace yet: it is queued"));
  EXPECT_EQ(state("tk2"), "queued");
}

}  // namespace
}  // namespace superagent::testing
