#include "story.hpp"

namespace superagent::testing {
namespace {

ToolCall delegate(const std::string& task) { return call("subagent", {{"task", task}}); }

// A subagent runs its task as a command and then answers, or with "split", hands the task on.
// The worker waits for `tasks`, and reports once all have answered.
class Subagents : public Story {
 protected:
  void give(const std::vector<std::string>& tasks) {
    worker.script = [this, tasks](const Prompt& prompt) {
      return prompt.mandate.id.starts_with("jb") ? as_child(prompt) : as_parent(prompt, tasks);
    };
    writes("maya", "@agent 29 February fails");
    run_for(10s);
  }

  static Step as_child(const Prompt& prompt) {
    const std::string task = prompt.mandate.text;
    if (!prompt.inputs_of("mandate").empty()) {
      return {task.starts_with("split") ? delegate(task) : start(task)};
    }
    const bool waits = !prompt.results.empty() && prompt.results.back().contains("running");
    return Step::words(waits ? "Waiting." : "Found by " + task);
  }

  Step as_parent(const Prompt& prompt, const std::vector<std::string>& tasks) {
    for (const Line& line : prompt.inputs_of("job")) answers.push_back(line.text);
    if (answers.size() >= tasks.size()) return {report("ready", "Done.")};
    if (prompt.inputs_of("mandate").empty()) return Step::words("Waiting.");
    Step step;
    for (const std::string& task : tasks) step.calls.push_back(delegate(task));
    return step;
  }

  const std::vector<std::string> three{"sleep 100", "sleep 200", "sleep 300"};
  std::vector<std::string> answers;
};

TEST_F(Subagents, ThreeRunSideBySideWhileTheWorkerIsSteered) {
  give(three);
  EXPECT_EQ(machine.running_jobs(), 3U);
  writes("omar", "Mind the year 1900.");
  run_for(1s);
  EXPECT_EQ(worker.served.back().mandate.id, "tk1");
  EXPECT_EQ(worker.served.back().inputs.at(0).text, "Mind the year 1900.");
  EXPECT_EQ(machine.running_jobs(), 3U);

  run_for(310s);
  EXPECT_THAT(answers,
              ElementsAre("Found by sleep 100", "Found by sleep 200", "Found by sleep 300"));
  EXPECT_EQ(state(), "done");
  EXPECT_FALSE(saw(router, "sleep 100"));
}

TEST_F(Subagents, HaveTheirOwnContextAndNoWayOut) {
  give({"true"});
  const auto child = std::ranges::find_if(
      worker.served, [](const Prompt& prompt) { return prompt.mandate.id == "jb1"; });
  ASSERT_NE(child, worker.served.end());
  EXPECT_THAT(child->history, Not(HasSubstr("29 February")));
  EXPECT_EQ(child->mandate.at("/workspace/branch"), "agent/fix-parser");
  EXPECT_THAT(child->tools, AllOf(Not(Contains("publish")), Not(Contains("report"))));
}

TEST_F(Subagents, StoppingTheTicketStopsThemAll) {
  give(three);
  const int requests = calls["worker"];
  ask("@agent stop");
  run_for(1h);
  EXPECT_EQ(machine.running_jobs(), 0U);
  EXPECT_EQ(store().count_running_jobs(), 0);
  EXPECT_EQ(calls["worker"], requests);
}

TEST_F(Subagents, ARestartResumesThemAndRepeatsNoCommand) {
  give(three);
  crash();
  run_until_idle();
  EXPECT_EQ(answers.size(), 3U);
  EXPECT_THAT(answers, Each(StartsWith("Found by")));
  EXPECT_EQ(machine.commands, three);
}

TEST_F(Subagents, StoppingOneEndsItsJobsAndNoOthers) {
  give(three);
  worker.will({call("stop", {{"job", "jb2"}})});
  writes("omar", "Drop the second.");
  run_for(1s);
  EXPECT_THAT(results(worker).back(), HasSubstr(R"("ending":"stopped")"));
  EXPECT_EQ(machine.running_jobs(), 2U);
  run_for(1h);
  EXPECT_THAT(answers, ElementsAre("Found by sleep 100", "Found by sleep 300"));
}

TEST_F(Subagents, DepthIsLimited) {
  give({"split"});
  run_until_idle();
  EXPECT_EQ(store().latest_jobs(TicketId{1}, -1).size(), 2U);
  EXPECT_THAT(results(worker), Contains(HasSubstr("there is no tool `subagent`")));
  EXPECT_EQ(state(), "done");
}

TEST_F(Subagents, TheirNumberIsLimited) {
  settings.max_subagents = 2;
  give(three);
  EXPECT_EQ(machine.running_jobs(), 2U);
  EXPECT_THAT(results(worker), Contains(HasSubstr("2 subagents are already running")));
}

TEST_F(Subagents, CannotOvershootTheTicketsBudgetTogether) {
  settings.budget.ticket_requests = 3;
  give(three);
  EXPECT_LE(calls["worker"], 3);
  EXPECT_EQ(state(), "waiting budget");

  settings.budget.ticket_requests = 100;
  reload();
  run_until_idle();
  EXPECT_EQ(answers.size(), 3U);
  EXPECT_THAT(answers, Each(StartsWith("Found by")));
}

}  // namespace
}  // namespace superagent::testing
