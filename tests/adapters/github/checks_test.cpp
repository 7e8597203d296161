// Which checks count, and what is told of them.
#include "checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "stub.hpp"

namespace superagent::github::test {
namespace {

using Jobs = std::vector<std::pair<std::string, std::string>>;

Json with_outcome(Json run, const std::string& outcome) {
  const bool has_ended = outcome != "queued" && outcome != "in_progress" && outcome != "waiting";
  run["status"] = has_ended ? "completed" : outcome;
  run["conclusion"] = has_ended ? Json(outcome) : Json{};
  return run;
}

// The runs of workflows on one commit, as GitHub lists them.
struct Runs {
  void add(const std::string& workflow, const std::string& outcome, const Jobs& its_jobs = {},
           const std::string& event = "pull_request") {
    const auto id = workflows.size() + 1;
    workflows.push_back(with_outcome({{"id", id},
                                      {"name", workflow},
                                      {"workflow_id", workflow.front()},
                                      {"event", event},
                                      {"check_suite_id", id}},
                                     outcome));
    for (const auto& [name, its_outcome] : its_jobs) {
      jobs.push_back(with_outcome({{"id", jobs.size() + 1},
                                   {"name", name},
                                   {"check_suite", {{"id", id}}},
                                   {"app", {{"slug", "github-actions"}}}},
                                  its_outcome));
    }
  }

  std::multiset<std::string> current() const {
    constexpr std::array words{"pending", "red", "cancelled", "held", "skipped", "passed"};
    Checks checks;
    checks.workflows.entries = checks_of_workflow_runs(workflows);
    checks.runs.entries = checks_of_check_runs(jobs);
    std::multiset<std::string> lines;
    for (const Check& check : checks.current()) {
      lines.insert(check.name + " " + words.at(static_cast<std::size_t>(check.state)));
    }
    return lines;
  }

  Json workflows = Json::array();
  Json jobs = Json::array();
};

TEST(CurrentChecks, LeaveOutSupersededRuns) {
  Runs runs;
  runs.add("CI", "cancelled", {{"test (${{ matrix.os }})", "cancelled"}, {"deploy", "cancelled"}});
  runs.add("Title", "failure", {{"title", "failure"}});
  runs.add("Title", "queued");
  EXPECT_THAT(runs.current(), AllOf(Contains("Title pending"), Not(Contains("title red"))));
  runs.workflows[2] = with_outcome(runs.workflows[2], "cancelled");
  runs.add("CI", "success", {{"test (linux)", "success"}, {"deploy", "skipped"}});
  runs.add("Title", "success", {{"title", "success"}});
  EXPECT_THAT(runs.current(), ElementsAre("deploy skipped", "test (linux) passed", "title passed"));
}

TEST(CurrentChecks, KeepAFailureThatALaterRunDidNotTryAgain) {
  Runs runs;
  runs.add("CI", "failure", {{"test", "failure"}, {"title", "failure"}});
  runs.add("CI", "success", {{"test", "skipped"}, {"title", "success"}});
  runs.add("CI", "skipped", {{"test", "skipped"}, {"title", "skipped"}});
  runs.add("CI", "success", {{"test", "success"}}, "push");
  EXPECT_THAT(runs.current(),
              ElementsAre("test passed", "test red", "test skipped", "title passed"));
}

TEST(CurrentChecks, KeepATestThatALaterRunCancelledAndThenSkipped) {
  Runs runs;
  runs.add("CI", "cancelled", {{"test", "cancelled"}});
  runs.jobs[0].update(
      {{"started_at", "2027-01-01T10:00:00Z"}, {"completed_at", "2027-01-01T10:00:09Z"}});
  runs.add("CI", "success", {{"test", "skipped"}, {"title", "success"}});
  EXPECT_THAT(runs.current(), ElementsAre("test cancelled", "test skipped", "title passed"));
  runs.add("CI", "success", {{"test", "success"}, {"title", "success"}});
  EXPECT_THAT(runs.current(), ElementsAre("test passed", "title passed"));
}

TEST(CurrentChecks, HaveARunWhoseJobsDoNotShowItsState) {
  Runs runs;
  runs.add("A", "queued");
  runs.add("B", "in_progress", {{"first", "success"}});
  runs.add("C", "startup_failure");
  runs.add("D", "action_required");
  runs.add("E", "in_progress", {{"slow", "in_progress"}});
  runs.add("F", "success", {{"triage", "success"}}, "pull_request_target");
  EXPECT_THAT(runs.current(), ElementsAre("A pending", "B pending", "C red", "D held",
                                          "first passed", "slow pending"));
}

TEST(CurrentChecks, TellThoseForAPersonFromThoseOfTheCode) {
  Runs runs;
  runs.add("Rules", "failure",
           {{"CLAssistant", "failure"},
            {"require-label", "failure"},
            {"approvals", "success"},
            {"label", "in_progress"},
            {"clang", "failure"},
            {"test labels", "failure"}});
  EXPECT_THAT(runs.current(), ElementsAre("CLAssistant held", "clang red", "label pending",
                                          "require-label held", "test labels red"));
}

TEST(CurrentChecks, DependOnNoOrderAndHideNoRunThatHasYetToEnd) {
  constexpr std::array outcomes{"queued",  "in_progress", "success",
                                "failure", "cancelled",   "skipped"};
  std::mt19937 random{5};
  for (int round = 0; round < 200; ++round) {
    Runs runs;
    bool all_ended = true;
    for (auto left = random() % 6; left > 0; --left) {
      const std::string outcome = outcomes.at(random() % outcomes.size());
      all_ended = all_ended && outcome != "queued" && outcome != "in_progress";
      runs.add(random() % 2 == 0 ? "A" : "B", outcome,
               outcome == "queued" ? Jobs{} : Jobs{{random() % 2 == 0 ? "x" : "y", outcome}});
    }
    const auto current = runs.current();
    const auto is_pending = [](const std::string& line) { return line.ends_with("pending"); };
    ASSERT_EQ(std::ranges::none_of(current, is_pending), all_ended) << runs.workflows;
    std::ranges::shuffle(runs.workflows.get_ref<Json::array_t&>(), random);
    std::ranges::shuffle(runs.jobs.get_ref<Json::array_t&>(), random);
    ASSERT_EQ(runs.current(), current) << runs.workflows;
  }
}

class Verdicts : public Adapter {
 protected:
  Verdicts() {
    options.poll_interval = 10ms;
    intake.followed = {{"acme/widgets", 1, system_now()}};
  }

  void show(const Runs& runs) {
    stub.documents[widgets + "/actions/runs/of/head1"]["workflow_runs"] = runs.workflows;
    stub.documents[widgets + "/commits/head1/check-runs"]["check_runs"] = runs.jobs;
  }
  // All so far, once there are `count` and the checks have had time to settle.
  std::vector<Verdict> told(std::size_t count) {
    wait_for([&] { return triggers_of(TriggerKind::check).size() >= count; });
    settle(10);
    std::vector<Verdict> verdicts;
    for (const Trigger& check : triggers_of(TriggerKind::check)) verdicts.push_back(check.verdict);
    return verdicts;
  }

  Json& pull = open_pull(1, "agent");
};

TEST_F(Verdicts, NoPassComesWhileAWorkflowIsQueuedOrAllWasSkipped) {
  Runs runs;
  runs.add("Lint", "success", {{"lint", "success"}});
  runs.add("CI", "queued");
  show(runs);
  start();
  EXPECT_THAT(told(0), IsEmpty());

  runs = {};
  runs.add("CI", "skipped", {{"test", "skipped"}});
  show(runs);
  EXPECT_THAT(told(0), IsEmpty());
  runs.add("CI", "success", {{"test", "success"}});
  show(runs);
  EXPECT_THAT(told(1), ElementsAre(Verdict::passed));
  start();
  EXPECT_THAT(told(1), SizeIs(1));
}

TEST_F(Verdicts, ADraftsPassIsToldAgainOnceItIsReadyAndSoIsALaterRuns) {
  using enum Verdict;
  pull["draft"] = true;
  start();
  EXPECT_THAT(told(1), ElementsAre(untested));
  Runs runs;
  runs.add("Lint", "success", {{"lint", "success"}});
  show(runs);
  EXPECT_THAT(told(2), ElementsAre(untested, passed_as_draft));
  pull["draft"] = false;
  EXPECT_THAT(told(3), ElementsAre(untested, passed_as_draft, passed));
  runs.add("Lint", "success", {{"lint", "success"}});
  show(runs);
  EXPECT_THAT(told(4), ElementsAre(untested, passed_as_draft, passed, passed));
}

TEST_F(Verdicts, ADraftWhoseCiIsCancelledOrAwaitsApprovalIsHeldAndHasNotPassed) {
  pull["draft"] = true;
  Runs runs;
  runs.add("Lint", "success", {{"lint", "success"}});
  runs.add("CI", "action_required");
  show(runs);
  start();
  EXPECT_THAT(told(1), ElementsAre(Verdict::held));
  runs.add("CI", "cancelled", {{"test", "cancelled"}});
  show(runs);
  EXPECT_THAT(told(2), ElementsAre(Verdict::held, Verdict::held));
  EXPECT_EQ(intake.triggers.back().text, "- test (cancelled)\n");
}

TEST_F(Verdicts, WhatIsRedOnTheBasesTipIsInherited) {
  stub.documents[widgets + "/branches/release%2F2"] = {{"commit", {{"sha", "base2"}}}};
  set_run("base1", "test", "success");
  set_run("base2", "test", "failure");
  set_run("head1", "test", "failure");
  start();
  EXPECT_THAT(told(1), ElementsAre(Verdict::inherited));
}

TEST_F(Verdicts, AListThatIsForbiddenIsAskedForOnce) {
  const auto line = "GET " + widgets + "/commits/head1/check-runs";
  stub.answers(line, answer(403, {{"message", "Resource not accessible"}}));
  stub.documents[widgets + "/commits/head1/status"]["statuses"] =
      Json::array({{{"id", 5}, {"context", "deploy"}, {"state", "error"}}});
  start();
  EXPECT_THAT(told(1), ElementsAre(Verdict::failed));
  EXPECT_THAT(stub.calls_to(line), SizeIs(1));
}

}  // namespace
}  // namespace superagent::github::test
