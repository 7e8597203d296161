#include "story.hpp"

namespace superagent::testing {
namespace {

class Reviewer : public Story {
 protected:
  Reviewer() { settings.defaults.review_rounds = 2; }

  // It mends each refusal with a commit.
  static Step mending_worker(const Prompt& prompt) {
    if (prompt.results.empty() || !prompt.results.back().starts_with("error:"))
      return diligent_worker(prompt);
    return {start("git commit"), publish()};
  }

  const std::string& footer() { return pull().text.footer; }
  const Step objection{findings({{{"path", "parser.c"}, {"text", "1900 is no leap year. @all"}}})};
};

TEST_F(Reviewer, GetsTheRequestAndTheDiffButNothingOfTheWorkersConversation) {
  worker.will({start("echo private musing")});
  worker.will({start("git commit"), publish("Fix leap days")});
  reviewer.will({start("make check")});
  ask();
  const Line change = reviewer.served.at(0).inputs.at(0);
  EXPECT_EQ(change.type, "change");
  EXPECT_EQ(change.at("/request/text"), "@agent 29 February fails");
  EXPECT_EQ(change.at("/title"), "Fix leap days");
  EXPECT_EQ(change.at("/diff"), forge.change.files.at(0).patch);
  EXPECT_FALSE(saw(reviewer, "musing"));
  EXPECT_THAT(reviewer.served.at(0).tools, ElementsAre("start", "read_file", "findings"));
  EXPECT_EQ(machine.scratch, forge.pushes.at(0).commit);
  EXPECT_THAT(footer(), HasSubstr("found nothing to mend"));
  EXPECT_EQ(store().get<Ticket>(TicketId{1}).reviewer_spend.value().requests, 2);
}

TEST_F(Reviewer, ItsFindingsGoBackToTheWorkerAndNobodyElseSeesThemOnceMended) {
  worker.script = mending_worker;
  reviewer.will(objection);
  ask();
  EXPECT_THAT(results(worker), Contains(HasSubstr("- parser.c: 1900 is no leap year")));
  EXPECT_THAT(reviewer.served.at(1).inputs.at(0).at("/earlier_findings/0"), HasSubstr("1900"));
  EXPECT_EQ(forge.pushes.size(), 1U);
  EXPECT_THAT(footer(), AllOf(HasSubstr("found nothing to mend"), Not(HasSubstr("1900"))));
}

TEST_F(Reviewer, AfterItsLastRoundItsFindingsAreListedAsText) {
  worker.script = mending_worker;
  reviewer.script = always(objection);
  ask();
  EXPECT_EQ(calls["reviewer"], 2);
  EXPECT_THAT(footer(), AllOf(HasSubstr("rounds were used up"),
                              HasSubstr("```\n- parser.c: 1900 is no leap year. @all\n```")));
}

TEST_F(Reviewer, TheSameChangeAgainIsADisputeAndCostsNoReview) {
  worker.will({start("git commit"), publish()});
  worker.will({publish()});
  reviewer.will(objection);
  ask();
  EXPECT_EQ(calls["reviewer"], 1);
  EXPECT_THAT(footer(), AllOf(HasSubstr("disputed"), HasSubstr("1900")));
}

TEST_F(Reviewer, AnOpenPullRequestIsNotReviewedAgainAndKeepsItsVerdict) {
  ask();
  ask("one more thing");
  EXPECT_EQ(forge.pushes.size(), 2U);
  EXPECT_EQ(calls["reviewer"], 1);
  EXPECT_THAT(footer(), HasSubstr("nothing to mend in " + forge.pushes.at(0).commit));
}

TEST_F(Reviewer, DocumentsAndPlainRevertsSkipIt) {
  forge.change.is_revert = true;
  ask();
  forge.change = {.files = {{"docs/guide.md"}, {"README"}}};
  ask("@agent explain it", other_issue);
  EXPECT_EQ(forge.pulls.size(), 2U);
  EXPECT_EQ(calls["reviewer"], 0);

  forge.change = {.files = {{"docs/guide.md"}, {"CMakeLists.txt"}}};
  ask("@agent build it", "acme/widgets#3");
  EXPECT_EQ(calls["reviewer"], 1);
}

TEST_F(Reviewer, WhatDoesNotFitItsWindowIsNamed) {
  forge.change.files.push_back({"package-lock.json", std::string(1'000'000, 'x')});
  ask();
  EXPECT_EQ(reviewer.served.at(0).inputs.at(0).at("/left_out_of_diff"), "package-lock.json");
  EXPECT_EQ(reviewer.oversized, 0);
  EXPECT_THAT(footer(), AllOf(HasSubstr("too large"), HasSubstr("package-lock.json")));
}

TEST_F(Reviewer, OneThatLoopsInventsOrRamblesIsBounded) {
  const std::vector<Step> habits{{start("ls")},
                                 {findings({{{"path", "invented.c"}, {"text", "Wrong."}}})},
                                 Step::words("Looks fine."),
                                 {},
                                 {call("publish")},
                                 {start("sleep 5000")}};
  for (std::size_t at = 0; at < habits.size(); ++at) {
    reviewer.script = always(habits[at]);
    calls["reviewer"] = 0;
    writes("maya", "@agent fix it", "acme/widgets#" + std::to_string(at + 1));
    run_for(16min);
    EXPECT_LE(calls["reviewer"], 12) << at;
    EXPECT_THAT(forge.pulls.at(at).text.footer,
                AllOf(HasSubstr("not reviewed"), Not(HasSubstr("invented"))));
  }
}

TEST_F(Reviewer, ItsOutageHoldsNothingUpAndTroublesNobody) {
  fail("reviewer", ErrorKind::transient, 1000);
  writes("maya", "@agent 29 February fails");
  run_for(2min);
  EXPECT_THAT(footer(), HasSubstr("not reviewed, since the reviewer's model could not be reached"));
  EXPECT_EQ(replies().size(), 2U);
  EXPECT_EQ(status("/effects/pending"), "0");
}

TEST_F(Reviewer, ACrashLosesNoReviewAndAStopPublishesNothing) {
  reviewer.will({start("sleep 60")});
  writes("maya", "@agent 29 February fails");
  run_for(30s);
  crash();
  run_until_idle();
  EXPECT_THAT(footer(), HasSubstr("found nothing to mend"));

  reviewer.will({start("sleep 60")});
  writes("maya", "@agent and this", other_issue);
  run_for(30s);
  ask("@agent stop", other_issue);
  run_for(1h);
  EXPECT_EQ(forge.pulls.size(), 1U);
}

}  // namespace
}  // namespace superagent::testing
