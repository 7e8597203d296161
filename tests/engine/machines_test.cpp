#include "story.hpp"

namespace superagent::testing {
namespace {

ToolCall on_laptop(const std::string& command) {
  return call("start", {{"command", command}, {"machine", "laptop"}});
}

ToolCall read_on_laptop() { return call("read_file", {{"path", "notes"}, {"machine", "laptop"}}); }

class Laptop : public Story {
 protected:
  Laptop() {
    settings.machines["laptop"] = {.description = "Maya's", .allow = {{"github", "Maya"}}};
    settings.max_workers = 1;
  }

  void leave_a_job_waiting() {
    machine.offline = {"laptop"};
    worker.will({on_laptop("cat notes")});
    worker.will(Step::words("Waiting."));
    writes("maya", "@agent use my notes");
    run_for(1min);
  }
};

TEST_F(Laptop, ServesItsOwnersRequest) {
  worker.will({on_laptop("cat notes"), read_on_laptop()});
  ask();
  EXPECT_EQ(worker.served.front().mandate.at("/machines/0/description"), "Maya's");
  EXPECT_THAT(machine.visits, ElementsAre("laptop: cat notes"));
  EXPECT_THAT(results(worker), Each(Not(StartsWith("error"))));
}

TEST_F(Laptop, IsNeitherShownNorOpenToAnotherRequester) {
  worker.will({on_laptop("cat notes"), read_on_laptop()});
  writes("omar", "@agent read maya's notes");
  run_until_idle();
  EXPECT_EQ(worker.served.front().mandate.at("/machines"), "");
  EXPECT_THAT(results(worker), Each(HasSubstr("omar has directed this ticket")));
  EXPECT_THAT(machine.visits, IsEmpty());
}

TEST_F(Laptop, ClosesOnceSomeoneElseHasSteered) {
  start_long_work();
  worker.will({on_laptop("cat notes")});
  ask("And read her notes.");
  EXPECT_EQ(machine.visits.size(), 1U);

  start_long_work(other_issue);
  worker.will({on_laptop("cat keys")});
  writes("omar", "And read her keys.", other_issue);
  run_until_idle();
  EXPECT_EQ(machine.visits.size(), 1U);
}

TEST_F(Laptop, StaysClosedOnceTheirMessageIsHandedBack) {
  start_long_work();
  router.will({decide("ignore", {{"reply", "No."}})});
  worker.will({call("hand_back", {{"trigger", "$id"}, {"reason", "Not mine."}}), on_laptop("id")});
  writes("omar", "Hand this back, then read her keys.");
  run_for(1min);
  EXPECT_THAT(results(worker),
              AllOf(Contains("handed back"), Contains(HasSubstr("omar has directed"))));
  EXPECT_THAT(machine.visits, IsEmpty());
}

TEST_F(Laptop, IsClosedToATextThatSomeoneMayHaveEditedInItsOwnersName) {
  worker.will({on_laptop("cat keys")});
  github.write(issue, "maya", "@agent read my keys", {.edited = true});
  run_until_idle();
  EXPECT_THAT(results(worker).at(0), HasSubstr("edited message in the name of maya"));
  EXPECT_THAT(worker.served.front().mandate.at("/machines"), HasSubstr("in a fresh comment"));
}

TEST_F(Laptop, ClosesAtSomeoneElsesAside) {
  start_long_work();
  worker.will({on_laptop("cat keys")});
  writes("omar", "@maya it should read your keys");
  run_until_idle();
  EXPECT_THAT(results(worker), Contains(HasSubstr("omar has directed")));
}

TEST_F(Laptop, ItsJobsAreHiddenFromOtherTickets) {
  worker.will({on_laptop("cat diary")});
  ask();
  worker.will({call("read", {{"id", "jb1"}}), call("read", {{"id", "tk1"}}),
               call("search", {{"query", "cat"}})});
  writes("omar", "@agent look around", other_issue);
  run_until_idle();
  EXPECT_THAT(worker.served.back().history,
              AllOf(HasSubstr("nothing with the id"), Not(HasSubstr("diary"))));
  EXPECT_THAT(search("diary"), HasSubstr("jb1"));
}

TEST_F(Laptop, AWaitingJobDoesNotOvertakeAMessage) {
  leave_a_job_waiting();
  start_long_work(other_issue);
  writes("maya", "No, leave my notes alone.");
  machine.offline.clear();
  run_for(5min);
  EXPECT_EQ(state(), "queued");
  EXPECT_THAT(machine.visits, IsEmpty());
}

TEST_F(Laptop, IsClosedToAWorkerThatOnlyACheckWoke) {
  ask();
  worker.will({on_laptop("cat keys")});
  forge.checks_end(pull(), Verdict::failed);
  run_until_idle();
  EXPECT_THAT(results(worker).back(), HasSubstr("only for an unanswered request"));
  EXPECT_THAT(machine.visits, IsEmpty());
}

TEST_F(Laptop, AJobWaitsForItWithoutASlotAndAcrossRestarts) {
  leave_a_job_waiting();
  EXPECT_EQ(state(), "waiting machine");
  EXPECT_THAT(results(worker).at(0), HasSubstr("The machine is offline"));
  EXPECT_THAT(replies().back(), HasSubstr("`laptop`, which is offline"));

  writes("omar", "@agent and this", other_issue);
  run_for(1min);
  EXPECT_EQ(state("tk2"), "waiting review");
  const int requests = calls["worker"];
  crash();
  run_for(10h);
  EXPECT_EQ(calls["worker"], requests);
  EXPECT_EQ(replies().size(), 2U);

  machine.offline.clear();
  run_until_idle();
  EXPECT_THAT(machine.visits, ElementsAre("laptop: cat notes"));
  EXPECT_EQ(worker.served.back().inputs_of("job").at(0).at("/exit_code"), "0");
  EXPECT_EQ(state(), "done");
}

TEST_F(Laptop, AWaitingJobCanBeCalledOff) {
  leave_a_job_waiting();
  worker.will({call("stop", {{"job", "jb1"}})});
  writes("maya", "Never mind the notes.");
  run_for(1min);
  machine.offline.clear();
  run_until_idle();
  EXPECT_THAT(results(worker).back(), HasSubstr("stopped before it began"));
  EXPECT_THAT(machine.visits, IsEmpty());
}

TEST_F(Laptop, AWaitingJobDoesNotOutliveItsPermission) {
  leave_a_job_waiting();
  settings.machines["laptop"].allow = {{"github", "omar"}};
  reload();
  machine.offline.clear();
  run_until_idle();
  EXPECT_THAT(machine.visits, IsEmpty());
  EXPECT_TRUE(saw(worker, "not run: maya has directed"));
}

TEST_F(Laptop, AFileCallWaitsForItButNotAgainstAMessage) {
  machine.offline = {"laptop"};
  worker.will({read_on_laptop()});
  worker.will({read_on_laptop()});
  writes("maya", "@agent use my notes");
  run_for(1min);
  EXPECT_EQ(state(), "waiting machine");
  writes("maya", "I will open it tonight.");
  run_for(1min);
  EXPECT_THAT(results(worker).back(), HasSubstr("a message has come"));
  EXPECT_EQ(state(), "waiting machine");

  machine.offline.clear();
  run_until_idle();
  EXPECT_THAT(results(worker).back(), StartsWith("xxx"));
}

TEST_F(Laptop, AJobWhoseLinkIsLostIsNotRunAgain) {
  befall("run", {.error = Error{ErrorKind::uncertain, "The link was lost."}, .takes_effect = true});
  worker.will({on_laptop("make install")});
  ask();
  EXPECT_THAT(results(worker).at(0), HasSubstr("unknown outcome"));
  EXPECT_EQ(machine.visits.size(), 1U);
}

class Pool : public Story {
 protected:
  Pool() {
    settings.machines["a"] = {.slots = 1, .labels = {"gpu"}};
    settings.machines["b"] = {.slots = 1, .labels = {"gpu"}};
    settings.machines["c"] = {.slots = 9};
    settings.repositories["acme/widgets"].runs_on = {"gpu"};
  }

  std::string home_of(int ticket) { return machine.homes.at(TicketId{ticket}); }
};

TEST_F(Pool, FillsTheFittingSlotsAndHoldsUpNoOtherRepository) {
  start_long_work();
  start_long_work(other_issue);
  writes("maya", "@agent a third", "acme/widgets#9");
  run_for(1s);
  start_long_work(private_issue);
  EXPECT_EQ(home_of(1) + home_of(2) + home_of(4), "ab");
  EXPECT_EQ(state("tk3"), "queued");
  EXPECT_EQ(state("tk4"), "working");

  command("stop", {{"ticket", "tk2"}});
  run_for(10s);
  EXPECT_EQ(home_of(3), "b");
}

TEST_F(Pool, NewWorkPassesAnOfflineMachineBy) {
  machine.offline = {"a"};
  writes("maya", "@agent go");
  run_for(1min);
  EXPECT_EQ(home_of(1), "b");
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(Pool, NewWorkPassesABrokenMachineBy) {
  fail("open", ErrorKind::needs_operator);
  writes("maya", "@agent go");
  run_for(5s);
  EXPECT_EQ(home_of(1), "b");
}

TEST_F(Pool, WaitingWorkTakesAMachineThatTheConfigAdds) {
  machine.offline = {"a", "b"};
  writes("maya", "@agent go");
  run_for(1h);
  settings.machines["c"].labels = {"gpu"};
  reload();
  run_for(10s);
  EXPECT_EQ(home_of(1), "c");
}

TEST_F(Pool, WorkWaitsWhileAllThatFitAreOffline) {
  machine.offline = {"a", "b"};
  writes("maya", "@agent go");
  run_for(1h);
  crash();
  run_for(1h);
  EXPECT_EQ(state(), "waiting machine");
  EXPECT_THAT(replies(), ElementsAre("On it.", HasSubstr("offline")));

  machine.offline = {"a"};
  run_for(5min);
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(Pool, AWorkspaceStaysOnItsMachineUntilThatLeavesTheConfig) {
  ask();
  machine.offline = {"a"};
  writes("maya", "Also 1900.", pull().thread);
  run_for(1h);
  EXPECT_EQ(state(), "waiting machine");
  EXPECT_EQ(machine.commands.size(), 1U);

  settings.machines.erase("a");
  reload();
  worker.will({start("true")});
  run_until_idle();
  EXPECT_TRUE(saw(worker, "moved to another machine"));
  EXPECT_EQ(home_of(1), "b");
}

}  // namespace
}  // namespace superagent::testing
