// What workers are shown: tools' results, the mandate's facts and the repository's instructions.
#include "story.hpp"

namespace superagent::testing {
namespace {

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

using Results = Story;

TEST_F(Results, AJobsOutputIsShownOnce) {
  worker.will({start("sleep 660")});
  worker.will(Step::words("Waiting."));
  worker.will({call("stop", {{"job", "jb1"}})});
  ask();
  const std::string& history = worker.served.at(3).history;
  EXPECT_EQ(count_of(history, "first line"), 1);
  EXPECT_EQ(worker.served[2].inputs.at(0).text, "last line");
  EXPECT_THAT(worker.served[3].results.at(0),
              AllOf(HasSubstr("already ended"), Not(HasSubstr("line"))));
}

TEST_F(Results, OfReadAndSearchAreNotEscaped) {
  worker.will({start("ls"), call("read", {{"id", "jb1"}}), call("read", {{"id", "tg1"}}),
               call("search", {{"query", "leap"}})});
  ask("@agent \"leap\" days\nfail");
  const auto& shown = worker.served.at(1).results;
  EXPECT_THAT(shown.at(1), HasSubstr("}\nfirst line\n\nlast line"));
  EXPECT_THAT(shown.at(2), HasSubstr("}\n@agent \"leap\" days\nfail"));
  EXPECT_THAT(shown.at(3), HasSubstr("}\n> @agent \"leap\" days fail"));
}

TEST_F(Results, AnEditNeedsItsNewTextInEitherForm) {
  worker.will({call("edit_file", {{"path", "a"}, {"old", "x"}}),
               call("edit_file", {{"path", "a"}}),
               {"", "edit_file", R"({"path": "a", "old": "", "new": "",
                  "edits": [{"old": "x", "new": "1"}, {"old": "y", "new": "", "all": true}]})"}});
  ask();
  EXPECT_THAT(worker.served.at(1).results,
              ElementsAre(HasSubstr("`new` is missing"), HasSubstr("`old` is missing"), "done"));
  EXPECT_THAT(machine.edits, ElementsAre("1", ""));
}

TEST_F(Results, APatchThatMayHaveBeenAppliedIsNotAppliedAgain) {
  befall("file", {Error{ErrorKind::uncertain, "The hand was lost."}, true});
  worker.will({call("apply_patch", {{"input", "A patch."}})});
  ask();
  EXPECT_THAT(machine.edits, ElementsAre("A patch."));
  EXPECT_THAT(results(worker).at(0), HasSubstr("may or may not"));
}

using Mandate = Story;

TEST_F(Mandate, HasTheWorkspacesFactsEvenIfTheFirstLookFails) {
  fail("describe", ErrorKind::uncertain);
  ask();
  EXPECT_EQ(worker.served.at(0).mandate.at("/workspace/path"), "/workspace");
  EXPECT_EQ(worker.served[0].mandate.at("/workspace/commits/0"), "base");
}

class Instructions : public Story {
 protected:
  Instructions() {
    forge.instructions = {{"AGENTS.md", {}, "Be \"kind\".\nAlways."},
                          {"api/AGENTS.md", {"api/**"}, forbidding},
                          {"tests.mdc", {"**/*.test.ts"}, "Use vitest."}};
  }

  const std::string forbidding = "Never edit schema.json.";
};

TEST_F(Instructions, ForAllWorkFollowTheMandateAsPlainText) {
  ask();
  EXPECT_EQ(worker.served.at(0).mandate.id, "tk1");
  EXPECT_THAT(worker.served[0].history,
              HasSubstr("}\nRepository instructions in AGENTS.md:\nBe \"kind\".\nAlways."));
  EXPECT_EQ(count_of(worker.served.back().history, "Repository instructions"), 1);
}

TEST_F(Instructions, ForAPathComeWithTheResultOfTheFirstCallThatNamesIt) {
  const std::vector<std::pair<ToolCall, bool>> tries{
      {call("read_file", {{"path", "/workspace/api/a.c"}}), true},
      {call("write_file", {{"path", "./web/../api/a.c"}, {"content", ""}}), true},
      {call("apply_patch", {{"input", "*** Update File: a\n*** Move to: api/a\n"}}), true},
      {start("rg -n leap api"), true},
      {start("cd web && sed -n 1,9p '../api/a.c'|head"), true},
      {start("python3 - <<EOF\nopen(\"api/a.c\")\nEOF"), true},
      {start("cd web; cat api/a.c /api/a.c"), false},
      {start("echo 'the api is fine' apis/a.c"), false}};
  for (std::size_t at = 0; at < tries.size(); ++at) {
    const auto& [touch, is_touched] = tries[at];
    const std::size_t first = worker.served.size();
    worker.will({touch});
    worker.will({touch});
    ask("@agent 29 February fails", "acme/widgets#" + std::to_string(100 + at));
    for (const std::size_t step : {1, 2})
      EXPECT_EQ(count_of(worker.served.at(first + step).history, forbidding), is_touched)
          << touch.arguments;
  }
  EXPECT_FALSE(saw(worker, "vitest"));
}

TEST_F(Instructions, ThatWereNotSeenHoldUpPublishingOnce) {
  machine.changed = {"api/schema.json"};
  worker.will({start("git commit"), publish(), report("ready", "Done.")});
  worker.will({publish()});
  ask();
  EXPECT_THAT(worker.served.at(1).results,
              ElementsAre(::testing::_, HasSubstr("nothing was pushed"), HasSubstr("not run")));
  EXPECT_THAT(worker.served[1].history, HasSubstr(forbidding));
  EXPECT_THAT(worker.served.at(2).results.at(0), StartsWith("Published"));
}

TEST_F(Instructions, ThatComeWithThisVeryReplyHaveNotBeenSeen) {
  machine.changed = {"api/schema.json"};
  worker.will({start("git commit api/schema.json"), publish()});
  ask();
  EXPECT_THAT(worker.served.at(1).results.at(1), HasSubstr("nothing was pushed"));
}

TEST_F(Instructions, ASubagentGetsItsOwn) {
  worker.script = [](const Prompt& prompt) -> Step {
    const bool is_first = !prompt.inputs_of("mandate").empty();
    if (prompt.mandate.id != "tk1")
      return is_first ? Step{start("cat a.test.ts")} : Step::words("Seen.");
    if (is_first) return {call("subagent", {{"task", "Look."}})};
    return prompt.inputs_of("job").empty() ? Step::words("Waiting.")
                                           : Step{report("ready", "Done.")};
  };
  ask();
  EXPECT_TRUE(saw(worker, "vitest"));
  for (const Prompt& prompt : worker.served) {
    EXPECT_EQ(count_of(prompt.history, "Always."), 1);
    EXPECT_FALSE(prompt.mandate.id == "tk1" && prompt.history.contains("vitest"));
  }
}

TEST_F(Instructions, ByTheMegabyteFitASmallWindowAndSurviveCompaction) {
  settings.worker_model.context_tokens = worker.window_tokens = 16'000;
  for (int number = 0; number < 40; ++number)
    forge.instructions.push_back({"long" + std::to_string(number), {}, repeated("word ", 6000)});
  worker.will({start("cat api/a.c")});
  for (int step = 0; step < 40; ++step)
    worker.will({start("print " + std::to_string(2000 + step))});
  ask();
  EXPECT_EQ(worker.oversized, 0);
  EXPECT_THAT(worker.served.at(0).history,
              AllOf(HasSubstr("[Cut short; `git show"), HasSubstr("[No room for")));
  const std::string& last = worker.served.back().history;
  EXPECT_THAT(last, HasSubstr("A scripted summary."));
  EXPECT_EQ(count_of(last, "Always."), 1);
  EXPECT_EQ(count_of(last, forbidding), 1);
}

}  // namespace
}  // namespace superagent::testing
