// From `publish` to the merge.
#include "story.hpp"

namespace superagent::testing {
namespace {

class Evidence : public Story {
 protected:
  Evidence() { settings.defaults.recipe.test = "make check"; }
};

TEST_F(Evidence, OfTheDaemonsOwnTestRunGoesIntoThePullRequest) {
  ask();
  EXPECT_THAT(machine.tested, ElementsAre(forge.head_of(pull())));
  EXPECT_THAT(pull().text.footer, AllOf(HasSubstr("Tests passed"), HasSubstr("make check"),
                                        HasSubstr(forge.head_of(pull()))));
  EXPECT_FALSE(pull().text.draft);
}

TEST_F(Evidence, OfFailingTestsRefusesOnceAndThenMakesADraft) {
  machine.tests_pass = false;
  worker.will({start("git commit"), publish()});
  worker.will({publish()});
  ask();
  EXPECT_THAT(results(worker).at(1), AllOf(StartsWith("error:"), HasSubstr("leap_day failed")));
  EXPECT_EQ(calls["push"], 1);
  EXPECT_TRUE(pull().text.draft);
  EXPECT_THAT(pull().text.footer, HasSubstr("Tests failed"));
}

TEST_F(Evidence, OfFailingLintCountsLikeFailingTests) {
  settings.defaults.recipe.lint = "make lint";
  machine.verdicts["make lint"] = {.exit_code = 2, .output = "line too long"};
  worker.will({start("git commit"), publish()});
  worker.will({publish()});
  ask();
  EXPECT_THAT(results(worker).at(1),
              AllOf(HasSubstr("the `lint` command fails"), HasSubstr("line too long"),
                    Not(HasSubstr("all passed"))));
  EXPECT_TRUE(pull().text.draft);
  EXPECT_THAT(pull().text.footer,
              AllOf(HasSubstr("**Tests passed:**"), HasSubstr("**Lint failed:** `` make lint ``")));
}

TEST_F(Evidence, IsSaidToBeMissingWithoutATestCommand) {
  settings.defaults.recipe.test = "";
  ask();
  EXPECT_THAT(pull().text.footer, HasSubstr("superagent ran none itself"));
}

class FollowThrough : public Story {
 protected:
  void checks(Verdict verdict, const std::string& commit = "") {
    forge.checks_end(pull(), verdict, commit);
    run_until_idle();
  }
  void will_fix_quietly() {
    worker.will({start("git commit"), publish()});
    worker.will(Step::words("Pushed."));
  }
};

TEST_F(FollowThrough, GoesFromRedChecksByAReviewToTheMerge) {
  ask();
  will_fix_quietly();
  checks(Verdict::failed);
  EXPECT_EQ(forge.pushes.size(), 2U);
  EXPECT_THAT(replies(pull().thread), IsEmpty());

  forge.person_pushes(pull());
  const std::string theirs = forge.head_of(pull());
  worker.will({start("git commit"), publish()});
  worker.will({call("fetch"), start("git merge"), publish()});
  worker.script = [this](const Prompt&) -> Step {
    const std::string id = worker.served.at(4).inputs.at(0).at("/comments/1/id");
    return {{"", "report",
             R"({"status":"ready","text":"All done.","answers":[{"to":")" + id +
                 R"(","text":"Renamed."}]})"}};
  };
  forge.person_reviews(pull(), "omar", Verdict::changes_requested, "Nearly.",
                       {{"r1", "a.c", 1, "@@", "Why?"}, {"r2", "a.c", 9, "@@", "Rename this."}});
  run_until_idle();
  EXPECT_THAT(results(worker), Contains(HasSubstr("Someone has pushed")));
  EXPECT_TRUE(forge.contains(forge.head_of(pull()), theirs));
  EXPECT_THAT(replies(pull().thread), ElementsAre("Renamed.", "All done."));
  EXPECT_EQ(github.posts.at(2).reply_to, "r2");

  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_EQ(state(), "done");
  EXPECT_THAT(machine.workspaces, IsEmpty());
  EXPECT_EQ(router.served.size(), 3U);  // One decision and two reports.
}

TEST_F(FollowThrough, AnEmptyReportEndsATurnThatNobodyWaitsForAndOnlyThat) {
  worker.will({start("git commit"), publish(), report("ready", " ")});
  ask();
  EXPECT_THAT(results(worker), Contains(HasSubstr("someone waits")));

  const auto requests = worker.served.size() + router.served.size();
  worker.will({start("git commit"), publish(), report("ready", "")});
  checks(Verdict::failed);
  EXPECT_EQ(forge.pushes.size(), 2U);
  EXPECT_EQ(worker.served.size() + router.served.size(), requests + 1);
  EXPECT_THAT(replies(pull().thread), IsEmpty());
}

TEST_F(FollowThrough, GreenChecksAndThoseOfOldHeadsCostNoRequest) {
  ask();
  const std::string old_head = forge.head_of(pull());
  ask("one more thing");
  const int requests = calls["worker"] + calls["router"];
  checks(Verdict::failed, old_head);
  checks(Verdict::passed);
  EXPECT_EQ(calls["worker"] + calls["router"], requests);
}

TEST_F(FollowThrough, ChecksThatAreRedOnTheBaseAreReportedOnce) {
  ask();
  checks(Verdict::inherited);
  checks(Verdict::inherited);
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("leaving these red checks alone")));
  EXPECT_EQ(calls["worker"], 2);
}

TEST_F(FollowThrough, StopsAfterThreeRedPushesUntilAPersonSpeaks) {
  ask();
  will_fix_quietly();
  will_fix_quietly();
  for (int round = 0; round < 5; ++round) checks(Verdict::failed);
  EXPECT_EQ(forge.pushes.size(), 3U);
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("stayed red through 3")));
  EXPECT_EQ(state(), "waiting blocked");

  ask("Try the other flag.", pull().thread);
  checks(Verdict::failed);
  EXPECT_EQ(forge.pushes.size(), 5U);
}

TEST_F(FollowThrough, RerunsFailedJobsOncePerHead) {
  ask();
  worker.will({call("rerun"), call("rerun")});
  worker.will(Step::words("A flake."));
  checks(Verdict::failed);
  EXPECT_EQ(calls["rerun"], 1);
  EXPECT_THAT(results(worker).back(), HasSubstr("already been rerun"));
}

TEST_F(FollowThrough, HearsAReviewBotForABoundedNumberOfRounds) {
  ask();
  worker.script = always(Step::words("Noted."));
  for (int round = 0; round < 6; ++round) {
    forge.person_reviews(pull(), "reviewer[bot]", Verdict::none, "A nit.");
    run_until_idle();
  }
  EXPECT_EQ(calls["worker"], 2 + settings.review_bot_rounds);
  EXPECT_EQ(worker.served.back().inputs.at(0).at("/untrusted"), "true");
}

TEST_F(FollowThrough, AConflictWaitsBehindPeoplesRequests) {
  settings.max_workers = 1;
  ask();
  start_long_work(other_issue);
  github.announce(pull().thread, {.kind = TriggerKind::conflict, .commit = forge.head_of(pull())});
  run_for(10s);
  ask("@agent urgent", "acme/widgets#3");
  EXPECT_EQ(worker.served.back().mandate.id, "tk1");
  EXPECT_EQ(state("tk3"), "waiting review");
}

TEST_F(FollowThrough, ADraftIsMarkedReadyOnceItsChecksPass) {
  settings.defaults.draft_until_green = true;
  ask();
  EXPECT_TRUE(pull().text.draft);
  checks(Verdict::passed);
  EXPECT_FALSE(pull().text.draft);
}

TEST_F(FollowThrough, ADraftThatWasUntestedOrPassedAsOneIsReadyForGoodButNotMerged) {
  settings.defaults.draft_until_green = settings.defaults.merge = true;
  ask();
  forge.person_reviews(pull(), "omar", Verdict::approved);
  checks(Verdict::untested);
  checks(Verdict::passed_as_draft);
  EXPECT_FALSE(pull().text.draft);
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("No check has run")));
  EXPECT_EQ(calls["merge"], 0);

  ask("one more thing");
  EXPECT_EQ(forge.pushes.size(), 2U);
  EXPECT_FALSE(pull().text.draft);
}

TEST_F(FollowThrough, ChecksThatNeedAPersonAreNamedOnceAndWakeNobody) {
  ask();
  checks(Verdict::held);
  checks(Verdict::held);
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("need a person")));
  EXPECT_EQ(calls["worker"], 2);
}

TEST_F(FollowThrough, NeverMergesUnlessTheOperatorTurnedThatOn) {
  ask();
  forge.person_reviews(pull(), "omar", Verdict::approved);
  checks(Verdict::passed);
  EXPECT_EQ(calls["merge"], 0);
}

TEST_F(FollowThrough, MergesOnlyTheGreenHeadThatAnAllowedPersonApproved) {
  settings.defaults.merge = true;
  ask();
  forge.person_reviews(pull(), "omar", Verdict::approved);
  ask("one more thing");
  forge.person_reviews(pull(), "mallory", Verdict::approved);
  forge.person_reviews(pull(), "reviewer[bot]", Verdict::approved);
  checks(Verdict::passed);
  EXPECT_EQ(calls["merge"], 0);

  forge.person_reviews(pull(), "omar", Verdict::approved);
  run_until_idle();
  EXPECT_EQ(pull().merged_by, "agent");
  EXPECT_EQ(state(), "done");
}

TEST_F(FollowThrough, ACommentAfterTheMergeGoesToTheRouterWithTheOldTicket) {
  ask();
  forge.person_closes(pull(), "omar");
  router.will({reply("You are welcome.")});
  ask("@agent thanks", pull().thread);
  EXPECT_EQ(router.served.back().inputs.back().at("/tickets/0/id"), "tk1");
}

TEST_F(FollowThrough, WorkThatOutlivesTheMergeGetsANewPullRequest) {
  ask();
  befall("worker", {.latency = 1min});
  writes("maya", "@agent one more thing", pull().thread);
  run_for(5s);
  forge.person_closes(pull(), "omar");
  run_until_idle();
  ASSERT_EQ(forge.pulls.size(), 2U);
  EXPECT_NE(forge.pushes.at(1).branch, pull().text.branch);
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr(forge.pulls[1].url)));
}

TEST_F(FollowThrough, SeesAMergeThatOvertookTheNewsOfTheOpening) {
  befall("propose", {.latency = 1min});
  writes("maya", "@agent go");
  run_until([&] { return !forge.pulls.empty(); });
  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_EQ(state(), "done");
}

TEST_F(FollowThrough, DoesNotReopenWhatWasRejectedWhileAnUpdateWasInDoubt) {
  ask();
  fail("propose", ErrorKind::uncertain);
  writes("maya", "@agent one more thing");
  run_until([&] { return calls["propose"] == 2; });
  forge.person_closes(pull());
  run_until_idle();
  EXPECT_EQ(forge.pulls.size(), 1U);
  EXPECT_THAT(replies().back(), HasSubstr("was closed, so I have ended tk1"));
}

TEST_F(FollowThrough, OpensNoSecondPullRequestIfTheFirstIsClosedAfterThePush) {
  ask();
  befall("propose", {.latency = 20s});
  writes("maya", "@agent one more thing");
  run_until([&] { return calls["propose"] == 2; });
  forge.person_closes(pull());
  run_until_idle();
  EXPECT_EQ(forge.pulls.size(), 1U);
  EXPECT_EQ(state(), "done");
}

TEST_F(FollowThrough, PushesNothingToOneThatWasClosedAheadOfTheNews) {
  ask();
  github.pulls.at(pull().thread).open = pull().open = false;
  ask("one more thing");
  EXPECT_THAT(results(worker), Contains(HasSubstr("someone has just closed")));
  forge.person_closes(pull());
  run_until_idle();
  EXPECT_EQ(forge.pushes.size(), 1U);
  EXPECT_EQ(forge.pulls.size(), 1U);
  EXPECT_EQ(state(), "done");
}

TEST_F(FollowThrough, GoesOnWithAPullRequestThatWasOnItsWayWhenTheLastWasMerged) {
  ask();
  befall("propose", {.latency = 20s});
  forge.checks_end(pull(), Verdict::failed);
  run_until([&] { return calls["propose"] == 2; });
  forge.person_closes(pull(), "omar");
  forge.person_pushes(pull());
  run_until_idle();
  ASSERT_EQ(forge.pulls.size(), 2U);
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(FollowThrough, ALongWaitFreesTheWorkspaceAndWorkGoesOnFromTheLastPush) {
  ask();
  timeline.skip(25h);
  run_until_idle();
  EXPECT_THAT(machine.workspaces, IsEmpty());
  ask("one more thing");
  EXPECT_EQ(forge.pushes.size(), 2U);
}

using TheirPullRequest = Story;

TEST_F(TheirPullRequest, IsFixedInPlace) {
  const std::string thread = forge.person_opens("omar", "acme/widgets", "feature").thread;
  ask("@agent fix the typo", thread);
  EXPECT_EQ(forge.pushes.at(0).branch, "feature");
  EXPECT_EQ(calls["propose"], 0);
  EXPECT_THAT(replies(thread).at(1), HasSubstr("superagent ran none itself"));
}

TEST_F(TheirPullRequest, ThatIsClosedDuringThePushIsNotWaitedFor) {
  befall("push", {.latency = 1min});
  writes("maya", "@agent fix the typo", forge.person_opens("omar", "acme/widgets", "topic").thread);
  run_for(10s);
  forge.person_closes(pull());
  worker.will({report("ready", "Fixed.")});
  run_until_idle();
  EXPECT_EQ(state(), "done");
}

TEST_F(TheirPullRequest, FromAForkGetsANewOneThatHoldsOnlyTheConfirmedHead) {
  const FakePull theirs = forge.person_opens("mallory", "acme/widgets", "agent/fix", true);
  const std::string confirmed = forge.head_of(theirs);
  befall("router", {.latency = 1min});
  writes("maya", "@agent fix the typo", theirs.thread);
  run_for(5s);
  const std::string later = forge.person_pushes(theirs);
  run_until_idle();
  EXPECT_EQ(forge.pulls.at(1).text.branch, "agent/fix-parser");
  EXPECT_TRUE(forge.contains(forge.pushes.at(0).commit, confirmed));
  EXPECT_FALSE(forge.contains(forge.pushes.at(0).commit, later));
}

TEST_F(TheirPullRequest, IsReviewedOnceThoughTheReplyIsLost) {
  befall("review", {Error{ErrorKind::uncertain, "Timed out."}, true});
  worker.will(
      {{"", "review", R"({"text":"Fine.","comments":[{"path":"a.c","line":3,"text":"Why?"}]})"}});
  ask("@agent review this", forge.person_opens("omar", "acme/widgets", "feature").thread);
  ASSERT_EQ(forge.reviews.size(), 1U);
  EXPECT_EQ(forge.reviews[0].comments.at(0).line, 3);
  EXPECT_EQ(state(), "waiting review");
}

}  // namespace
}  // namespace superagent::testing
