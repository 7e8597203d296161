// Getting people to review a pull request, and learning from what they say.
#include <fmt/core.h>

#include "fakes/tracker.hpp"
#include "story.hpp"

namespace superagent::testing {
namespace {

// Stories begin on a Monday morning.
class ReviewRequest : public Story {
 protected:
  const std::vector<std::string>& asked() { return forge.issues().asked; }
  void review(const std::string& sender, Verdict verdict, const std::string& text = "") {
    forge.person_reviews(pull(), sender, verdict, text);
    run_until_idle();
  }
  void checks_pass() {
    forge.checks_end(pull(), Verdict::passed);
    run_until_idle();
  }
};

TEST_F(ReviewRequest, GoesToTheRequesterAndTheOwnersAndAgainToWhoeverAskedForChanges) {
  forge.change.owners = {"acme/parsers", "Maya"};
  ask();
  ask("one more thing");
  EXPECT_THAT(asked(), ElementsAre("acme/widgets#101 maya", "acme/widgets#101 acme/parsers"));
  review("mallory", Verdict::changes_requested, "Rename it.");
  review("omar", Verdict::changes_requested, "Rename it.");
  ASSERT_EQ(asked().size(), 3U);
  EXPECT_EQ(asked().back(), "acme/widgets#101 omar");
}

TEST_F(ReviewRequest, WaitsUntilADraftIsReady) {
  settings.defaults.draft_until_green = true;
  ask();
  EXPECT_THAT(asked(), IsEmpty());
  checks_pass();
  EXPECT_THAT(asked(), ElementsAre("acme/widgets#101 maya"));
}

TEST_F(ReviewRequest, AndTheReminderCanBeTurnedOff) {
  settings.defaults.request_reviews = false;
  ask();
  run_for(7 * 24h);
  EXPECT_THAT(asked(), IsEmpty());
  EXPECT_THAT(replies(pull().thread), IsEmpty());
}

TEST_F(ReviewRequest, IsFollowedByOneReminderAfterTwoWorkingDaysAndNeverASecond) {
  ask();
  writes("mallory", "Nice.", pull().thread);
  run_for(47h);
  EXPECT_THAT(replies(pull().thread), IsEmpty());
  crash();
  run_for(2h);
  EXPECT_THAT(replies(pull().thread), ElementsAre(StartsWith("@maya, this has waited")));

  review("omar", Verdict::changes_requested, "Rename it.");
  run_for(14 * 24h);
  EXPECT_THAT(replies(pull().thread), Contains(HasSubstr("has waited")).Times(1));
}

TEST_F(ReviewRequest, CountsNoWeekend) {
  timeline.skip(4 * 24h);
  ask();
  run_for(95h);
  EXPECT_THAT(replies(pull().thread), IsEmpty());
  run_for(2h);
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("has waited")));
}

TEST_F(ReviewRequest, ThatWasAnsweredNeedsNoReminder) {
  ask();
  worker.will({report("ready", "Because of 1900.")});
  review("omar", Verdict::none, "Why?");
  run_for(7 * 24h);
  EXPECT_THAT(replies(pull().thread), ElementsAre(StartsWith("Because of 1900.")));
}

TEST_F(ReviewRequest, ThatWasAnsweredWhileTheDaemonWasDownNeedsNoReminder) {
  ask();
  downtime = 3 * 24h;
  crash();
  befall("poll", {Error{ErrorKind::transient, "No network yet."}}, 3);
  forge.person_reviews(pull(), "omar", Verdict::approved);
  run_for(7 * 24h);
  EXPECT_THAT(replies(pull().thread), IsEmpty());
}

class BranchUpdate : public ReviewRequest {
 protected:
  BranchUpdate() { settings.defaults.merge = true; }
  void approve_behind() {
    ask();
    forge.falls_behind(pull());
    checks_pass();
    EXPECT_THAT(forge.updates, IsEmpty());
    review("omar", Verdict::approved);
  }
};

TEST_F(BranchUpdate, KeepsTheApprovalThoughItsReplyIsLostAndWaitsForNewChecks) {
  befall("update_branch", {Error{ErrorKind::uncertain, "Timed out."}, true});
  approve_behind();
  EXPECT_EQ(forge.updates.size(), 1U);
  EXPECT_TRUE(pull().open);
  checks_pass();
  EXPECT_EQ(pull().merged_by, "agent");
  EXPECT_EQ(calls["worker"], 2);
}

TEST_F(BranchUpdate, LendsTheApprovalToNoOtherCommit) {
  approve_behind();
  forge.person_pushes(pull());
  checks_pass();
  EXPECT_EQ(calls["merge"], 0);
}

TEST_F(BranchUpdate, ThatIsRefusedIsToldOfOnce) {
  fail("update_branch", ErrorKind::permanent, 2);
  approve_behind();
  checks_pass();
  EXPECT_THAT(replies(pull().thread), ElementsAre(HasSubstr("could not see to that")));
}

class Lesson : public Story {
 protected:
  // Someone comments on a line of the latest pull request. The worker mends it and draws a lesson.
  void correct(const std::string& sender) {
    worker.script = [this, id = std::string{}](const Prompt& prompt) mutable -> Step {
      for (const Line& line : prompt.inputs) {
        if (!line.at("/comments/0/id").empty()) id = line.at("/comments/0/id");
      }
      return {start("git commit"),
              publish(),
              {"", "report",
               fmt::format(R"({{"status":"ready","text":"Done.","answers":[{{"to":"{}",)"
                           R"("text":"Changed.","lesson":"{}","paths":["src/**"]{}}}]}})",
                           id, rule, settings.defaults.resolve_threads ? R"(,"done":true)" : "")}};
    };
    const FakePull& latest = forge.pulls.back();
    github.write(latest.thread, sender, "",
                 {.kind = TriggerKind::review,
                  .url = address,
                  .commit = forge.head_of(latest),
                  .comments = {{"r1", "src/a.c", 1, "@@", "We never use sprintf."}}});
    run_until_idle();
    if (sender == "mallory") ask("@agent see to that", latest.thread);
    worker.script = diligent_worker;
  }

  // Whether the worker of a new ticket that changes `path` is shown the lesson.
  bool reaches(const std::string& path, const std::string& repository = "acme/widgets") {
    machine.changed = {path};
    forge.change.files = {{path, "+leap_day();\n"}};
    worker.served.clear();
    reviewer.served.clear();
    worker.will({start("git commit"), publish()});
    worker.will({publish()});
    ask("@agent fix it", fmt::format("{}#{}", repository, ++last_issue));
    return saw(worker, rule);
  }

  const std::string rule = "Format with snprintf.";
  const std::string address = "https://hub.test/review/7";
  int last_issue = 10;
};

TEST_F(Lesson, IsSaidInOneLineAndCitesItsComment) {
  ask();
  correct("omar");
  EXPECT_EQ(replies(pull().thread).at(0),
            "Changed.\n\nKept as mm1, for later work on `src/**`: " + rule);
  EXPECT_EQ(store().memories().at(0).url, address);
  EXPECT_THAT(forge.issues().resolved, IsEmpty());

  machine.changed = {"src/a.c"};
  ask("one more thing");
  EXPECT_THAT(results(worker), Each(Not(StartsWith("error:"))));
}

TEST_F(Lesson, ReachesLaterWorkersAndReviewersOnlyForItsPaths) {
  settings.defaults.review_rounds = 1;
  ask();
  correct("omar");
  EXPECT_FALSE(reaches("lib/b.c"));
  EXPECT_FALSE(saw(reviewer, rule));
  EXPECT_TRUE(reaches("src/b.c"));
  EXPECT_TRUE(saw(reviewer, "A reviewer's lesson, mm1, for src/**: " + rule));
  EXPECT_FALSE(reaches("src/b.c", "acme/gadgets"));
}

TEST_F(Lesson, NeverComesFromAStrangerOrABot) {
  ask();
  correct("reviewer[bot]");
  EXPECT_THAT(replies(pull().thread), Contains("Changed.").Times(1));
  correct("mallory");
  EXPECT_THAT(store().memories(), IsEmpty());
}

TEST_F(Lesson, StaysPrivateWhenItsRepositoryBecomesPublic) {
  ask("@agent fix it", private_issue);
  correct("omar");
  EXPECT_TRUE(reaches("src/b.c", "acme/vault"));
  github.repositories.at(1).is_public = true;
  EXPECT_FALSE(reaches("src/b.c", "acme/vault"));
}

TEST_F(Lesson, LapsesAfterNinetyDaysWithoutUse) {
  ask();
  correct("omar");
  timeline.skip(60 * 24h);
  EXPECT_TRUE(reaches("src/b.c"));
  timeline.skip(89 * 24h);
  EXPECT_FALSE(reaches("lib/b.c"));
  EXPECT_EQ(store().memories().size(), 1U);
  run_for(2 * 24h);
  EXPECT_THAT(store().memories(), IsEmpty());
}

TEST_F(Lesson, OnceRemovedBindsNoTicketThatIsUnderWay) {
  ask();
  correct("omar");
  worker.served.clear();
  start_long_work(other_issue);
  command("forget", {{"id", "mm1"}});
  machine.changed = {"src/b.c"};
  worker.will({start("git commit"), publish()});
  run_until_idle();
  EXPECT_EQ(forge.pulls.size(), 2U);
  EXPECT_FALSE(saw(worker, rule));
}

using ReviewThread = Lesson;

TEST_F(ReviewThread, IsResolvedIfTheOperatorWantsThat) {
  settings.defaults.resolve_threads = true;
  ask();
  correct("omar");
  EXPECT_THAT(forge.issues().resolved, ElementsAre("r1"));
}

TEST_F(ReviewThread, ThatCannotBeResolvedHoldsUpNoReply) {
  settings.defaults.resolve_threads = true;
  fail("resolve_thread", ErrorKind::needs_operator, 100'000);
  ask();
  correct("omar");
  EXPECT_EQ(replies(pull().thread).back(), "Done.");
}

}  // namespace
}  // namespace superagent::testing
