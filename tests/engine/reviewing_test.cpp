// Reviews of other people's pull requests, and what follows them.
#include "story.hpp"
#include "superagent/base/text.hpp"

namespace superagent::testing {
namespace {

ToolCall review(const std::vector<std::string>& texts = {"Off by one."}) {
  std::vector<std::string> comments;
  for (const std::string& text : texts)
    comments.push_back(R"({"path":"a.c","line":3,"text":")" + text + R"("})");
  return {"", "review", R"({"text":"One thing.","comments":[)" + join(comments, ",") + "]}"};
}

class Reviewing : public Story {
 protected:
  Reviewing() { worker.script = always({report("ready", "Looked.")}); }

  void review_on_request(const std::string& author = "omar", bool from_fork = false) {
    forge.person_opens(author, "acme/widgets", "feature", from_fork);
    run_for(5s);
    worker.will({review(), report("ready", "Reviewed.")});
    ask("@agent review this", pull().thread);
  }

  void open_unasked(const std::string& author, bool from_fork) {
    settings.defaults.review_pulls = true;
    forge.person_opens(author, "acme/widgets", "feature", from_fork);
    run_until_idle();
  }

  void reply_as(const std::string& sender, const std::string& text = "") {
    forge.person_reviews(pull(), sender, Verdict::none, text,
                         {{.reply_to = "r1", .text = "Why?", .answers_agent = true}});
    run_until_idle();
  }

  std::string push() {
    std::string commit = forge.person_pushes(pull());
    run_until_idle();
    return commit;
  }
};

TEST_F(Reviewing, IsOnePostAndItsAcknowledgementGoesOnceItIsOut) {
  review_on_request();
  EXPECT_EQ(forge.reviews.size(), 1U);
  EXPECT_EQ(calls["post"], 1);
  EXPECT_THAT(github.posts, IsEmpty());
  EXPECT_EQ(calls["router"], 1);
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(Reviewing, ThatTheRouterKnowsForOneHasOnlyTheReactionAheadOfIt) {
  router.will({decide("review", {{"name", "review"}, {"mandate", "Review it."}})});
  review_on_request();
  EXPECT_EQ(forge.reviews.size(), 1U);
  EXPECT_EQ(calls["post"], 0);
  EXPECT_EQ(github.reactions.size(), 1U);
}

TEST_F(Reviewing, LeavesAFailureOrAPublicationItsOwnReport) {
  forge.person_opens("omar", "acme/widgets", "feature");
  worker.will({review(), report("failed", "I could not fix it.")});
  ask("@agent review and fix this", pull().thread);
  EXPECT_THAT(replies(pull().thread), ElementsAre(StartsWith("I could not fix it.")));
  worker.will({review(), start("git commit"), publish(), report("ready", "Fixed.")});
  ask("@agent try again", pull().thread);
  EXPECT_THAT(replies(pull().thread).back(), StartsWith("Fixed."));
}

TEST_F(Reviewing, AnswersAReplyWithNoMentionOnceAndInItsThread) {
  review_on_request();
  worker.will({report("ready", "Because of leap years.")});
  reply_as("omar");
  worker.will(Step::words("Hm."));
  worker.will(
      {{"", "report",
        R"({"status":"ready","text":"Answered.","answers":[{"to":"$id.1","text":"Yes."}]})"}});
  reply_as("omar");
  EXPECT_THAT(replies(pull().thread), ElementsAre("Because of leap years.", "Yes."));
  for (const Posted& post : github.posts) EXPECT_EQ(post.reply_to, "r1");
}

TEST_F(Reviewing, IsWokenByNoOtherTalkAndLeavesNewRequestsToTheRouter) {
  review_on_request();
  const int requests = calls["worker"];
  reply_as("mallory");
  reply_as("omar", "@maya do you agree?");
  writes("omar", "I will look tomorrow.", pull().thread);
  run_until_idle();
  EXPECT_EQ(calls["worker"], requests);

  worker.will({review({"Another."}), report("ready", "Reviewed.")});
  ask("@agent review it again", pull().thread);
  EXPECT_EQ(state("tk1") + ", " + state("tk2"), "done, waiting review");
}

TEST_F(Reviewing, TakesASecondLookAtWhatChangedWithNoNits) {
  review_on_request();
  const std::string first = forge.head_of(pull());
  worker.will({review({"**Nit:** a name."})});
  worker.will({review({"Nitrogen leaks."}), report("ready", "Looked.")});
  const std::string second = push();
  EXPECT_TRUE(saw(worker, "git diff " + first + " " + second));
  EXPECT_THAT(results(worker), Contains(HasSubstr("no nits")));
  ASSERT_EQ(forge.reviews.size(), 2U);
  EXPECT_EQ(forge.reviews[1].commit, second);

  push();
  EXPECT_EQ(forge.reviews.size(), 2U);
  EXPECT_THAT(github.posts, IsEmpty());
}

TEST_F(Reviewing, LooksOnceAtPushesThatComeWhileItWorksAndOnlyThreeTimesInAll) {
  review_on_request();
  const int requests = calls["worker"];
  worker.will({start("sleep 60"), report("ready", "Looked.")});
  for (int count = 0; count < 5; ++count) {
    forge.person_pushes(pull());
    run_for(5s);
  }
  run_until_idle();
  EXPECT_EQ(calls["worker"], requests + 2);
  EXPECT_EQ(store().tickets().at(0).reviewed_commit, forge.head_of(pull()));
  for (int count = 0; count < 3; ++count) push();
  EXPECT_EQ(calls["worker"], requests + 3);
}

TEST_F(Reviewing, TakesNoNewCommitOfAForkByAPushOrAReply) {
  review_on_request("mallory", true);
  const std::string confirmed = forge.head_of(pull());
  const int requests = calls["worker"];
  push();
  EXPECT_EQ(calls["worker"], requests);
  reply_as("omar");
  EXPECT_EQ(store().tickets().at(0).subject->commit, confirmed);
}

TEST_F(Reviewing, EndsWithThePullRequestAndSaysNothing) {
  review_on_request();
  forge.person_closes(pull(), "omar");
  run_until_idle();
  EXPECT_EQ(state(), "done");
  EXPECT_THAT(github.posts, IsEmpty());
}

TEST_F(Reviewing, EndsAfterTwoWeeks) {
  review_on_request();
  run_for(13 * 24h);
  EXPECT_EQ(state(), "waiting review");
  run_for(25h);
  EXPECT_EQ(state(), "done");
}

TEST_F(Reviewing, EndsOnStop) {
  review_on_request();
  ask("@agent stop", pull().thread);
  EXPECT_EQ(state(), "stopped");
}

TEST_F(Reviewing, OfEveryPullRequestIsOffByDefault) {
  forge.person_opens("omar", "acme/widgets", "feature");
  run_until_idle();
  EXPECT_THAT(store().tickets(), IsEmpty());
}

TEST_F(Reviewing, UnaskedIsShortAndChangesNothing) {
  worker.will({review({"1", "2", "3", "4", "5", "6"})});
  worker.will({review({repeated("long ", 150)})});
  worker.will({publish()});
  worker.will({call("update_issue", {{"target", "#101"}, {"comment", "Hello."}})});
  worker.will({review({"Nit: a name."}), report("ready", "Reviewed.")});
  open_unasked("omar", false);
  EXPECT_THAT(results(worker), Contains(StartsWith("error: ")).Times(4));
  EXPECT_EQ(forge.reviews.size(), 1U);
  EXPECT_THAT(forge.pushes, IsEmpty());
  EXPECT_EQ(calls["post"] + calls["router"], 0);
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(Reviewing, UnaskedThatFindsNothingLeavesNoTrace) {
  open_unasked("omar", false);
  EXPECT_EQ(calls["post"] + calls["review"], 0);
  EXPECT_EQ(state(), "done");
}

TEST_F(Reviewing, UnaskedRunsNoStrangersCodeAndCountsAgainstTheDaysCap) {
  settings.budget.daily_silent_tickets = 1;
  worker.will({review(), report("ready", "Reviewed.")});
  open_unasked("mallory", true);
  EXPECT_EQ(forge.reviews.size(), 1U);
  EXPECT_THAT(worker.served.at(0).tools, AllOf(Contains("review"), Not(Contains("start"))));
  EXPECT_EQ(calls["checkout"], 0);
  forge.person_opens("mallory", "acme/widgets", "more", true);
  forge.person_opens("helper[bot]", "acme/widgets", "bump");
  run_until_idle();
  EXPECT_EQ(store().tickets().size(), 1U);
}

}  // namespace
}  // namespace superagent::testing
