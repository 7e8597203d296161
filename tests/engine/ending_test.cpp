// How a reply's calls run, how a turn and a ticket end, and what people are told of that.
#include "story.hpp"

namespace superagent::testing {
namespace {

using ::testing::EndsWith;
using ::testing::SizeIs;

using OneReply = Story;

TEST_F(OneReply, CommitsPublishesAndReportsInOneRequest) {
  worker.will({start("sleep 400"), start("git commit"), publish(), report("ready", "Fixed.")});
  ask();
  EXPECT_EQ(calls["worker"], 1);
  EXPECT_THAT(replies(), ElementsAre("On it.", "Fixed.\n\n" + pull().url));
}

TEST_F(OneReply, StartsNoCallBeforeTheCommandAheadHasEnded) {
  worker.will({start("sleep 6"), call("edit_file", {{"path", "a"}, {"old", "x"}, {"new", "y"}})});
  writes("maya", "@agent go");
  run_for(5s);
  EXPECT_THAT(machine.edits, IsEmpty());
  run_for(5s);
  EXPECT_THAT(machine.edits, ElementsAre("y"));
}

TEST_F(OneReply, ReportsNothingAfterARefusedPublication) {
  worker.will({publish(), report("ready", "Fixed and published.")});
  worker.will({report("failed", "I had no commit.")});
  ask();
  EXPECT_THAT(results(worker), ElementsAre(HasSubstr("nothing new"), StartsWith("error: not run")));
  EXPECT_THAT(replies(), ElementsAre("On it.", StartsWith("I had no commit.")));
}

TEST_F(OneReply, GoesOnInTheSandboxAfterAFailedCommandButReachesNobody) {
  worker.will({start("false"), start("git commit"), publish(), report("progress", "Nearly."),
               call("review", {{"text", "Fine."}}), call("rerun")});
  worker.will({report("failed", "The tests fail.")});
  ask();
  EXPECT_THAT(machine.commands, ElementsAre("false", "git commit"));
  EXPECT_EQ(std::ranges::count_if(results(worker),
                                  [](const std::string& one) { return one.contains("not run"); }),
            4);
  EXPECT_THAT(forge.pushes, IsEmpty());
}

TEST_F(OneReply, RunsNothingAfterAWaitThatAMessageEnded) {
  worker.will({start("sleep 300"), start("git commit"), publish()});
  worker.will({report("dropped", "As you wish.")});
  writes("maya", "@agent go");
  run_for(10s);
  writes("maya", "Leave it.");
  run_for(1s);
  EXPECT_THAT(results(worker), ElementsAre(HasSubstr(R"("running":true)"), HasSubstr("not run"),
                                           HasSubstr("not run")));
  EXPECT_THAT(machine.commands, ElementsAre("sleep 300"));
}

TEST_F(OneReply, IsNotCutShortByACheck) {
  ask();
  worker.will({start("sleep 60"), start("git commit"), publish(), report("ready", "More.")});
  writes("maya", "@agent more");
  run_for(10s);
  forge.checks_end(pull(), Verdict::failed);
  run_for(55s);
  EXPECT_THAT(results(worker), Not(Contains(StartsWith("error:"))));
  EXPECT_THAT(replies(), Contains("More."));
}

TEST_F(OneReply, RunsNothingAfterAWaitThatRanOut) {
  worker.will({start("sleep 900"), start("git commit")});
  worker.will(Step::words("Waiting."));
  ask();
  EXPECT_THAT(machine.commands, ElementsAre("sleep 900"));
  EXPECT_EQ(worker.served.at(2).inputs.at(0).at("/exit_code"), "0");
}

TEST_F(OneReply, GoesOnBesideAServer) {
  worker.will({start_in_background("sleep 9000"), start("git commit"), publish(),
               report("ready", "Fixed.")});
  ask();
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(OneReply, GivesOutputAsItWasPrinted) {
  worker.will({start("ls")});
  ask();
  EXPECT_THAT(results(worker).at(0), EndsWith("}\nfirst line\n\nlast line"));
}

TEST_F(OneReply, RefusesAnArgumentThatDoesNotExist) {
  worker.will({{"", "write_file", R"({"path":"a","content":"x","append":true})"},
               call("start", {{"command", "rm a"}, {"cwd", "sub"}}),
               {"", "report", R"({"status":"ready","text":"x","answers":[{"id":"tg1"}]})"}});
  ask();
  EXPECT_THAT(results(worker),
              ElementsAre(AllOf(HasSubstr("`append`"), HasSubstr("content, machine, path")),
                          HasSubstr("`cwd`"), HasSubstr("`answers[0].id`")));
  EXPECT_THAT(machine.commands, IsEmpty());
  EXPECT_EQ(calls["file"], 0);
}

using LastWord = Story;

TEST_F(LastWord, OfReadyOverACommitIsRefusedOnceAndThenQualified) {
  worker.will({start("git commit"), report("ready", "Fixed and published.")});
  worker.will({report("ready", "Fixed and published.")});
  ask();
  EXPECT_THAT(results(worker).back(),
              AllOf(StartsWith("error:"), HasSubstr("1 unpublished commit")));
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("No change was published."),
                                      HasSubstr("kept for 14 days"), HasSubstr("`continue`")));
}

TEST_F(LastWord, SaysWhenAFollowUpPublishedNothing) {
  ask();
  worker.will({report("ready", "I have pushed that too.")});
  ask("@agent also 1900");
  EXPECT_THAT(replies().back(), EndsWith("No new change was published."));
}

TEST_F(LastWord, SaysWhenOnlyTheTextWasPublishedAgain) {
  ask();
  worker.will({publish("Fix 1900 too"), report("ready", "I have pushed that too.")});
  ask("@agent also 1900");
  EXPECT_THAT(replies().back(), EndsWith("No new change was published."));
}

TEST_F(LastWord, IsNotANarrationBetweenCalls) {
  worker.will(Step::words("Now I will change it."));
  worker.will({start("ls"), start("pwd"), start("id")});
  worker.will(Step::words("Next I will publish it."));
  worker.will({report("ready", "Nothing was wrong.")});
  ask();
  EXPECT_THAT(replies(), ElementsAre("On it.", StartsWith("Nothing was wrong.")));
}

TEST_F(LastWord, OfARoundThatNobodyAskedForIsNotANarrationEither) {
  ask();
  worker.will({start("git commit")});
  worker.will(Step::words("Next I will publish it."));
  worker.will({publish()});
  worker.will(Step::words("Done."));
  forge.checks_end(pull(), Verdict::failed);
  run_until_idle();
  EXPECT_THAT(forge.pushes, SizeIs(2));
}

TEST_F(LastWord, OfAModelThatRefusesIsNoReady) {
  worker.script = always(Step::words("I can't help with that."));
  ask();
  EXPECT_EQ(router.served.back().inputs_of("report").at(0).at("/status"), "dropped");
}

TEST_F(LastWord, OwnsUpToAPushWhoseTextWasRefused) {
  ask();
  fail("propose", ErrorKind::permanent);
  ask("@agent also 1900");
  EXPECT_THAT(forge.pushes, SizeIs(2));
  EXPECT_EQ(replies().back(), "Fixed.");
}

TEST_F(LastWord, OfASilentTicketIsRefusedOverACommitAfterTheHeldOne) {
  settings.defaults.policy.mode = Mode::auto_;
  worker.will({start("git commit"), publish(), start("git commit"), report("ready", "Both.")});
  worker.will({publish(), report("ready", "Both.")});
  opens_issue("maya", "It fails.");
  run_until_idle();
  ASSERT_THAT(forge.pushes, SizeIs(1));
  EXPECT_EQ(forge.pushes[0].commit, "c2");
}

TEST_F(LastWord, IsNeverPlainTextOverUnpublishedWork) {
  worker.will({call("write_file", {{"path", "a.c"}, {"content", "x"}})});
  worker.script = always(Step::words("Next I will publish it."));
  ask();
  EXPECT_TRUE(saw(worker, "1 uncommitted file"));
  EXPECT_THAT(replies(), ElementsAre("On it.", AllOf(StartsWith("I could not finish"),
                                                     Not(HasSubstr("Next I will")))));
}

TEST_F(LastWord, ToOneReviewCommentIsPostedOnceAndThenRefusedAloud) {
  ask();
  const auto answer = [](const std::string& status, const std::string& text) {
    return ToolCall{"", "report",
                    R"({"status":")" + status +
                        R"(","text":"Done.","answers":[{"to":"$id.1","text":")" + text + R"("}]})"};
  };
  worker.will({answer("progress", "Looking.")});
  worker.will({answer("ready", "Mended.")});
  forge.person_reviews(pull(), "omar", Verdict::changes_requested, "",
                       {{"r1", "a.c", 1, "@@", "Why?"}});
  run_until_idle();
  EXPECT_THAT(results(worker), Contains(AllOf(StartsWith("error:"), HasSubstr("only one answer"))));
  EXPECT_THAT(replies(pull().thread), AllOf(Contains("Looking."), Not(Contains("Mended."))));
}

TEST_F(LastWord, CanBeARerunThatTheForgeRefusedBefore) {
  ask();
  fail("rerun", ErrorKind::permanent);
  worker.will({call("rerun")});
  worker.will({call("rerun")});
  worker.will(Step::words("Rerun."));
  forge.checks_end(pull(), Verdict::failed);
  run_until_idle();
  EXPECT_THAT(forge.reruns, SizeIs(1));
}

class RedTests : public Story {
 protected:
  RedTests() {
    settings.defaults.recipe.test = "make check";
    machine.tests_pass = false;
  }
};

TEST_F(RedTests, RefuseEachNewCommit) {
  worker.will({start("git commit"), publish()});
  worker.will({start("git commit"), publish()});
  worker.will({report("failed", "They still fail.")});
  ask();
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_THAT(replies().back(), HasSubstr("or lint failed on the last commit"));
}

TEST_F(RedTests, AreInEachReplyWhateverTheWorkerClaims) {
  worker.will({start("git commit"), publish()});
  worker.will({publish(), report("ready", "All tests pass.")});
  ask();
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("is a draft"), HasSubstr("**Tests failed:**")));
  worker.will({report("ready", "Yes, all green.")});
  ask("@agent do they pass?");
  EXPECT_THAT(replies().back(), HasSubstr("**Tests failed:**"));
}

TEST_F(RedTests, ReachAPersonsBranchOnlyOnTheirYes) {
  const std::string thread = forge.person_opens("omar", "acme/widgets", "topic").thread;
  worker.will({start("git commit"), publish()});
  worker.will({publish(), report("ready", "Pushed.")});
  ask("@agent fix this", thread);
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_THAT(replies(thread).back(), AllOf(HasSubstr("tests or lint fail"), HasSubstr("`yes`")));
  EXPECT_EQ(state(), "waiting blocked");

  writes("mallory", "@agent yes", thread);
  crash();
  run_until_idle();
  EXPECT_THAT(forge.pushes, IsEmpty());
  writes("omar", "@agent yes", thread);
  run_until_idle();
  EXPECT_THAT(forge.pushes, SizeIs(1));
  EXPECT_EQ(calls["worker"], 2);
  EXPECT_THAT(replies(thread).back(), AllOf(StartsWith("Pushed."), HasSubstr("Tests failed")));
}

class Ended : public Story {
 protected:
  // The worker has a commit, and is in the middle of a command.
  void begin_work() {
    worker.will({start("git commit"), start("sleep 500")});
    writes("maya", "@agent go");
    run_for(10s);
  }

  void expect_kept_commit_is_published() {
    ASSERT_THAT(forge.pushes, SizeIs(1));
    EXPECT_EQ(forge.pushes[0].commit, "c1");
    EXPECT_EQ(state(), "waiting review");
    EXPECT_EQ(state("tk2"), "none");
    EXPECT_THAT(worker.served.back().history, HasSubstr("git commit"));
    EXPECT_THAT(replies().back(), StartsWith("Finished."));
  }

  const Step finish{publish(), report("ready", "Finished.")};
};

TEST_F(Ended, ByStopGoesOnWithContinueAfterARestart) {
  begin_work();
  ask("@agent stop");
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("kept for 14 days"), HasSubstr("`continue`")));
  crash();
  worker.will(finish);
  writes("mallory", "@agent continue");
  run_for(24h);
  EXPECT_EQ(state(), "stopped");
  ask("@agent continue");
  expect_kept_commit_is_published();
}

TEST_F(Ended, ByFailureIsRetriedAnyNumberOfTimesWithNoRouter) {
  worker.will({start("git commit"), report("failed", "Stuck.")});
  ask();
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("1 unpublished commit"), HasSubstr("`continue`")));
  router.script = always({decide("ignore")});
  worker.will({report("failed", "Still stuck.")});
  EXPECT_THAT(command("retry", {{"id", "tk1"}}), HasSubstr("goes on"));
  run_for(5min);
  worker.will(finish);
  EXPECT_THAT(command("retry", {{"id", "tk1"}}), HasSubstr("goes on"));
  run_for(5min);
  expect_kept_commit_is_published();
}

TEST_F(Ended, GoesOnWhenTheRouterAttachesToIt) {
  begin_work();
  command("stop", {{"ticket", "tk1"}});
  router.will({decide("attach", {{"ticket", "tk1"}})});
  worker.will(finish);
  ask("@agent sorry, carry on with that after all");
  expect_kept_commit_is_published();
}

TEST_F(Ended, ByAMergeWhileBlockedKeepsItsCommit) {
  ask();
  worker.will({start("git commit"), report("blocked", "Like this?")});
  ask("@agent also 1900");
  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_THAT(replies().back(), AllOf(HasSubstr("was merged"), HasSubstr("`continue`")));
  worker.will(finish);
  ask("@agent continue");
  ASSERT_THAT(forge.pulls, SizeIs(2));
  EXPECT_EQ(forge.pushes.back().commit, "c2");
}

TEST_F(Ended, ByAMergeInReviewSaysThatACommitIsKept) {
  ask();
  worker.will({start("git commit"), report("failed", "No luck.")});
  ask("@agent also 1900");
  run_for(1min);
  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_THAT(replies().back(),
              AllOf(HasSubstr("ended with 1 unpublished"), HasSubstr("`continue`")));
}

TEST_F(Ended, AtEachLaunchIsNotRevivedByWhatItGaveBack) {
  fail("open", ErrorKind::permanent, 100);
  ask();
  router.script = always({decide("attach", {{"ticket", "tk1"}})});
  ask("@agent continue");
  EXPECT_EQ(calls["open"], 2);
}

TEST_F(Ended, IsFoundByContinueBehindALaterTicket) {
  begin_work();
  ask("@agent stop");
  worker.will({report("ready", "In parse.c.")});
  ask("@agent where is the parser?");
  ask("@agent continue");
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(Ended, IsNotAPausedTicketWhosePullRequestIsClosedAndReopened) {
  ask();
  command("pause", {{"ticket", "tk1"}});
  forge.person_closes(pull());
  forge.person_reopens(pull());
  run_until_idle();
  EXPECT_EQ(state(), "waiting paused");
}

TEST_F(Ended, WithNothingLeftTakesContinueAsANewRequest) {
  worker.will({report("ready", "It is in parse.c.")});
  ask();
  ask("@agent continue");
  EXPECT_EQ(state(), "done");
  EXPECT_EQ(state("tk2"), "waiting review");
}

TEST_F(Ended, ByAClosingIsFollowedAgainWhenThatIsUndone) {
  ask();
  const int requests = calls["worker"];
  forge.person_closes(pull());
  run_for(2s);
  forge.person_reopens(pull());
  run_until_idle();
  EXPECT_EQ(state(), "waiting review");
  EXPECT_EQ(calls["worker"], requests);
  forge.checks_end(pull(), Verdict::failed);
  run_until_idle();
  EXPECT_THAT(forge.pushes, SizeIs(2));
  EXPECT_THAT(forge.pulls, SizeIs(1));
}

TEST_F(Ended, InReviewTellsItsRequesterAndKeepsItsPullRequest) {
  ask();
  command("stop", {{"ticket", "tk1"}});
  run_until_idle();
  EXPECT_THAT(replies().back(), HasSubstr("stopped by the operator"));
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("stopped by the operator")));

  worker.will({start("git commit"), publish(), report("ready", "More.")});
  command("retry", {{"id", "tk1"}});
  run_until_idle();
  EXPECT_THAT(forge.pulls, SizeIs(1));
}

TEST_F(Ended, StillLearnsThatItsPullRequestWasMerged) {
  ask();
  ask("@agent stop");
  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_TRUE(store().pulls_of(TicketId{1}).at(0).merged);
  EXPECT_EQ(state(), "stopped");
}

using RoutersWords = Story;

TEST_F(RoutersWords, WaitUntilItHasSeenItsError) {
  const Step twice{accept({{"reply", "I will do both."}}),
                   accept({{"repository", "acme/widgets"}})};
  router.will(twice);
  router.will({accept({{"reply", "Only this one."}})});
  ask();
  EXPECT_THAT(router.served.at(1).results, Each(HasSubstr("at most one ticket")));
  EXPECT_THAT(replies(), ElementsAre("Only this one.", StartsWith("Fixed.")));
  EXPECT_EQ(state("tk2"), "none");
}

TEST_F(RoutersWords, AreDroppedIfItNeverMendsTheErrorYetTheWorkStarts) {
  for (int turn = 0; turn < 3; ++turn) router.will({accept({{"reply", "Both."}}), accept()});
  ask();
  EXPECT_THAT(replies(), ElementsAre(StartsWith("On it, as tk1"), StartsWith("Fixed.")));
}

TEST_F(RoutersWords, PromiseNoReminderThatWasRefused) {
  router.will({reply("I will remind you."),
               call("schedule", {{"text", "Ping."}, {"at", "tomorrow"}, {"cause", "$id"}})});
  router.will({call("schedule", {{"text", "Ping."}, {"cron", "0 9 1 1 *"}, {"cause", "$id"}}),
               reply("At nine.")});
  ask("@agent remind me");
  EXPECT_THAT(replies(), ElementsAre("At nine."));
}

TEST_F(RoutersWords, ToOthersDoNotWaitForOneError) {
  router.will({accept({}, "tg1"), accept({{"repository", "acme/nowhere"}}, "tg2")});
  writes("maya", "@agent one");
  writes("maya", "@agent two", other_issue);
  run_until_idle();
  EXPECT_THAT(router.served.at(1).results.at(0), HasSubstr("accepted as tk1"));
  EXPECT_THAT(router.served.at(1).inputs_of("trigger"), SizeIs(1));
}

TEST_F(RoutersWords, CannotPassForAnAcknowledgement) {
  router.will({reply("On it.")});
  ask();
  EXPECT_THAT(replies(), ElementsAre("On it.\n\n_No new work was started._"));
}

class AskedInPrivate : public Story {
 protected:
  AskedInPrivate() {
    settings.defaults.policy.mode = Mode::off;
    writes("omar", "Our customer Quince is furious.", room);
  }

  const std::string room = "general/1";
  const Step finish{start("git commit"), publish("For Quince"), report("ready", "Fixed.")};
};

TEST_F(AskedInPrivate, APublicRepositorysWorkerGetsOnlyTheRequest) {
  worker.will({call("search", {{"query", "customer"}})});
  worker.will(finish);
  ask("@agent fix the parser", room);
  EXPECT_TRUE(saw(worker, "fix the parser"));
  EXPECT_FALSE(saw(worker, "furious"));
  EXPECT_THAT(forge.pulls, SizeIs(1));
}

TEST_F(AskedInPrivate, APrivateRepositorysWorkerGetsTheConversation) {
  router.will({accept({{"repository", "acme/vault"}})});
  ask("@agent fix the parser", room);
  EXPECT_TRUE(saw(worker, "furious"));
  EXPECT_THAT(forge.pulls, SizeIs(1));
}

TEST_F(AskedInPrivate, OnceItHasReadMoreTheRequesterSeesWhatWouldGoOut) {
  worker.will({call("read", {{"id", "br2"}})});
  worker.will(finish);
  ask("@agent fix the parser", room);
  EXPECT_TRUE(saw(worker, "furious"));
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_THAT(replies(room).back(), AllOf(HasSubstr("For Quince"), HasSubstr("commit c1")));
  ask("@agent yes", room);
  EXPECT_EQ(pull().text.title, "For Quince");
}

TEST_F(AskedInPrivate, AnyOtherWordGoesToTheWorkerAndNothingGoesOut) {
  worker.will({call("read", {{"id", "br2"}})});
  worker.will(finish);
  ask("@agent fix the parser", room);
  worker.will({publish("For a customer")});
  writes("omar", "@agent yes", room);
  run_until_idle();
  EXPECT_THAT(results(worker), Contains(HasSubstr("needs a person's yes")));
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_THAT(replies(room).back(), HasSubstr("For a customer"));
}

TEST_F(AskedInPrivate, AYesDoesNotOvertakeAWishForAChange) {
  worker.will({call("read", {{"id", "br2"}})});
  worker.will(finish);
  ask("@agent fix the parser", room);
  command("pause");
  writes("maya", "@agent take their name out", room);
  ask("@agent yes", room);
  EXPECT_THAT(forge.pushes, IsEmpty());
}

TEST_F(AskedInPrivate, AYesIsForTheTicketThatAskedLast) {
  const std::string direct = "dm/maya";
  run_until_idle();
  for (const std::string title : {"First", "Second"}) {
    const auto brief = "br" + std::to_string(store().count_triggers() + 1);
    worker.will({call("read", {{"id", brief}}), start("git commit"), publish(title)});
    ask("fix the parser", direct);
  }
  ask("yes", direct);
  ASSERT_THAT(forge.pulls, SizeIs(1));
  EXPECT_EQ(pull().text.title, "Second");
}

TEST_F(AskedInPrivate, WhatItOverhearsLaterCountsAsReading) {
  start_long_work(room);
  worker.will(finish);
  writes("omar", "Quince has called again.", room);
  run_until_idle();
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_EQ(state(), "waiting blocked");
}

}  // namespace
}  // namespace superagent::testing
