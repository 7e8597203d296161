// What `publish` checks and shows, beside the tests: the proof, duplicates, plans and pictures.
#include "fakes/tracker.hpp"
#include "story.hpp"

namespace superagent::testing {
namespace {

class Proof : public Story {
 protected:
  Proof() {
    settings.defaults.recipe.test = "make check";
    forge.change.files.push_back({"tests/leap.c", "+check_leap_day();\n"});
  }
  const std::string& footer() { return pull().text.footer; }
};

TEST_F(Proof, SaysThatTheTestsFailWithoutTheChangeAlsoAfterACrash) {
  befall("verify", {.latency = 1min}, 3);
  writes("maya", "@agent 29 February fails");
  run_for(30s);
  EXPECT_THAT(machine.verified, ElementsAre("make check", "proof", "control"));
  crash();
  run_until_idle();
  EXPECT_THAT(footer(), HasSubstr("**Proof:** the changed tests fail without"));
}

TEST_F(Proof, ATestThatPassesOnTheBaseGoesBackOnceAndThenOutWithTheTruth) {
  machine.verdicts["proof"] = {.exit_code = 0};
  worker.will({start("git commit"), publish()});
  worker.will({start("git commit"), publish()});
  ask();
  EXPECT_THAT(results(worker).at(1), AllOf(StartsWith("error:"), HasSubstr("passes on the base")));
  EXPECT_EQ(forge.pushes.size(), 1U);
  EXPECT_FALSE(pull().text.draft);
  EXPECT_THAT(footer(), HasSubstr("**Proof:** the changed tests pass without"));
}

TEST_F(Proof, IsNotClaimedForARunOnTheBaseThatShowsNothing) {
  const auto footer_after = [this](const std::string& run, const JobOutcome& outcome) {
    machine.verdicts[run] = outcome;
    ask();
    return footer();
  };
  EXPECT_THAT(footer_after("proof", {.exit_code = 1, .output = "ImportError: cannot import name"}),
              HasSubstr("cannot be built or imported"));
  EXPECT_THAT(footer_after("proof", {}), HasSubstr("did not run to an end"));
  EXPECT_THAT(footer_after("control", {.exit_code = 1}), HasSubstr("own tests do not pass"));
  fail("show_change", ErrorKind::permanent);
  ask();
  EXPECT_THAT(footer(), HasSubstr("**Proof:** none, since the diff could not be read"));
}

TEST_F(Proof, CostsNoRunWithoutAChangedTest) {
  forge.change.files.pop_back();
  ask();
  EXPECT_THAT(machine.verified, ElementsAre("make check"));
  EXPECT_THAT(footer(), HasSubstr("**Proof:** no test was changed"));
}

class Duplicate : public Story {
 protected:
  Duplicate() { forge.person_opens("omar", "acme/widgets", "topic").closes = {1}; }
};

TEST_F(Duplicate, HoldsThePullRequestUntilAnAllowedYes) {
  ask();
  EXPECT_THAT(replies().back(), HasSubstr("already has " + pull().url + " (open)"));
  writes("mallory", "@agent yes");
  crash();
  run_until_idle();
  EXPECT_THAT(forge.pushes, IsEmpty());

  ask("@agent yes");
  EXPECT_EQ(forge.pulls.size(), 2U);
}

TEST_F(Duplicate, IsAskedAboutAgainAfterOtherWords) {
  ask();
  ask("@agent oh, I had not seen #101");
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_THAT(replies().back(), HasSubstr("already has"));
}

TEST_F(Duplicate, IsNoneIfTheRequestNamesIt) {
  ask("@agent do it better than #101");
  EXPECT_EQ(forge.pulls.size(), 2U);
}

TEST_F(Duplicate, IsNoneIfItWasMergedBeforeTheRequest) {
  forge.person_closes(pull(), "omar");
  ask();
  EXPECT_EQ(forge.pulls.size(), 2U);
}

TEST_F(Duplicate, ThatIsMergedDuringTheWorkCounts) {
  start_long_work();
  forge.person_closes(pull(), "omar");
  worker.will({start("git commit"), publish()});
  run_until_idle();
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_THAT(replies().back(), HasSubstr("(merged)"));
}

class PlanFirst : public Story {
 protected:
  // It tries to publish at every word, so only code holds it back.
  PlanFirst() {
    worker.script = [](const Prompt& prompt) -> Step {
      if (prompt.results.empty() || !prompt.results.back().contains("a plan is wanted"))
        return diligent_worker(prompt);
      return {report("blocked", "I would mend the parser.")};
    };
  }
  const std::string request = "@agent 29 February fails. Plan first.";
};

TEST_F(PlanFirst, HoldsPublishUntilThatPersonsPlainYes) {
  ask(request);
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("I would mend"), HasSubstr("the word `yes`")));
  EXPECT_EQ(state(), "waiting blocked");
  for (const char* sender : {"mallory", "omar", "reviewer[bot]"}) {
    writes(sender, "@agent yes");
    run_until_idle();
  }
  ask("@agent yes, but leave the lexer alone");
  crash();
  run_until_idle();
  EXPECT_THAT(forge.pushes, IsEmpty());

  ask("@agent yes");
  EXPECT_EQ(forge.pulls.size(), 1U);
}

TEST_F(PlanFirst, AYesBeforeThereIsAPlanIsNone) {
  befall("worker", {.latency = 1min});
  writes("maya", request);
  run_for(10s);
  ask("@agent yes");
  EXPECT_THAT(forge.pushes, IsEmpty());
}

TEST_F(PlanFirst, AYesBeforeThePlanCouldBeReadIsNone) {
  fail("post", ErrorKind::transient, 1000);
  writes("maya", request);
  run_for(1min);
  ASSERT_EQ(state(), "waiting blocked");
  writes("maya", "@agent yes");
  run_for(1min);
  mend("post");
  run_until_idle();
  EXPECT_THAT(forge.pushes, IsEmpty());
}

TEST_F(PlanFirst, HoldsAPublicationWhoseTestsWereRunning) {
  settings.defaults.recipe.test = "make check";
  befall("verify", {.latency = 1min});
  writes("maya", "@agent 29 February fails");
  run_for(30s);
  ask("@agent wait, plan first");
  EXPECT_THAT(forge.pushes, IsEmpty());
  command("note", {{"ticket", "tk1"}, {"text", "yes"}});
  worker.will({publish()});
  run_until_idle();
  EXPECT_EQ(forge.pulls.size(), 1U);
}

class Pictures : public Story {
 protected:
  void publish_with(const std::string& path) {
    worker.will({start("git commit"),
                 {"", "publish", R"({"title":"Fix","body":"So.","pictures":[")" + path + "\"]}"}});
    ask();
  }
};

TEST_F(Pictures, AreShownInTheDescription) {
  publish_with("/tmp/before.png");
  EXPECT_THAT(pull().text.body, HasSubstr("![before](https://hub.test/picture)"));
}

TEST_F(Pictures, AFileThatIsNoneIsNotUploaded) {
  publish_with("/tmp/secrets.txt");
  EXPECT_EQ(calls["add_pictures"], 0);
  EXPECT_THAT(results(worker), Contains(AllOf(StartsWith("Published"), HasSubstr("is no image"))));
}

TEST_F(Pictures, ThatCannotBeUploadedDoNotHoldThePullRequest) {
  fail("add_pictures", ErrorKind::transient, 1000);
  publish_with("/tmp/before.png");
  EXPECT_THAT(pull().text.body, Not(HasSubstr("![")));
  EXPECT_THAT(results(worker), Contains(HasSubstr("pictures were left out")));
}

}  // namespace
}  // namespace superagent::testing
