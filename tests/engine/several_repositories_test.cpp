// One request with a ticket in each of several repositories.
#include "story.hpp"

namespace superagent::testing {
namespace {

class SeveralRepositories : public Story {
 protected:
  void accept_in(const std::string& first, const std::string& second) {
    router.will({accept({{"repository", first}, {"name", "one"}, {"reply", "Both it is."}}),
                 accept({{"repository", second}, {"name", "two"}, {"reply", "And there."}})});
  }

  FakePull& pull_in(const std::string& repository) {
    return *std::ranges::find(forge.pulls, repository,
                              [](const FakePull& one) { return one.text.repository; });
  }
};

TEST_F(SeveralRepositories, GetATicketEachOneAcknowledgementAndLinkedPullRequests) {
  accept_in("acme/widgets", "acme/gadgets");
  ask("@agent do it in both repositories");
  ASSERT_EQ(forge.pulls.size(), 2U);
  EXPECT_THAT(replies(), ::testing::UnorderedElementsAre(
                             "Both it is.", HasSubstr("This is the part in acme/widgets."),
                             HasSubstr("This is the part in acme/gadgets.")));
  const auto expect_links = [&] {
    EXPECT_THAT(forge.pulls[0].text.footer, HasSubstr("Goes with " + forge.pulls[1].url));
    EXPECT_THAT(forge.pulls[1].text.footer, HasSubstr("Goes with " + forge.pulls[0].url));
  };
  expect_links();

  ask("@agent and update the docs");
  EXPECT_EQ(forge.pushes.size(), 4U);
  expect_links();
  ask("@agent stop");
  EXPECT_EQ(state("tk1") + " " + state("tk2"), "stopped stopped");
  ask("@agent continue");
  EXPECT_EQ(state("tk1") + " " + state("tk2"), "waiting review waiting review");
}

TEST_F(SeveralRepositories, LeaveOutOneWhereTheSenderMayNotAsk) {
  github.outsiders.insert("maya acme/gadgets");
  accept_in("acme/gadgets", "acme/widgets");
  ask();
  ASSERT_EQ(store().tickets().size(), 1U);
  EXPECT_THAT(replies(), ElementsAre(StartsWith("On it, as tk1 (two). I leave out acme/gadgets"),
                                     StartsWith("Fixed.")));
}

TEST_F(SeveralRepositories, StartTogetherThoughTheLookupFailsAndTheDaemonDies) {
  accept_in("acme/widgets", "acme/gadgets");
  writes("maya", "@agent both");
  ASSERT_TRUE(run_until([&] { return calls["router"] == 1; }));
  fail("identify", ErrorKind::transient, 3);
  run_for(2s);
  EXPECT_THAT(store().tickets(), IsEmpty());
  crash();
  run_until_idle();
  EXPECT_EQ(forge.pulls.size(), 2U);
  EXPECT_THAT(replies(), Contains("Both it is.").Times(1));
}

TEST_F(SeveralRepositories, MustDiffer) {
  accept_in("acme/widgets", "ACME/widgets");
  ask();
  EXPECT_THAT(results(router), Contains(HasSubstr("at most one ticket in each repository")));
  EXPECT_EQ(store().tickets().size(), 1U);
  EXPECT_THAT(replies(), Not(Contains("Both it is.")));
}

TEST_F(SeveralRepositories, NameNoPrivateOneInAPublicPullRequest) {
  accept_in("acme/widgets", "acme/vault");
  worker.will({start("git commit"), publish("Goes with Acme/Vault")});
  worker.will({start("git commit"), publish()});
  worker.script = [](const Prompt& prompt) -> Step {
    if (prompt.results.back().starts_with("error")) return {publish()};
    return {report("ready", "Fixed.")};
  };
  ask("@agent both", "general/1");
  EXPECT_THAT(results(worker), Contains(HasSubstr("may not know of acme/vault")));
  EXPECT_THAT(pull_in("acme/widgets").text.footer, Not(HasSubstr("vault")));
  EXPECT_THAT(pull_in("acme/vault").text.footer, HasSubstr(pull_in("acme/widgets").url));
}

TEST_F(SeveralRepositories, AreAllReachedByTheRoutersAttachAndStop) {
  accept_in("acme/widgets", "acme/gadgets");
  ask("both", "dm/maya");
  router.will({decide("attach", {{"ticket", "tk1"}})});
  ask("and the docs", "dm/maya");
  EXPECT_EQ(forge.pushes.size(), 4U);
  router.will({decide("stop", {{"ticket", "tk2"}})});
  ask("never mind", "dm/maya");
  EXPECT_THAT(replies("dm/maya").back(), StartsWith("Stopped tk2 (two) and tk1 (one)."));
  EXPECT_EQ(state("tk1"), "stopped");
}

TEST_F(SeveralRepositories, ShareTheAcknowledgementForTheirProgress) {
  accept_in("acme/widgets", "acme/gadgets");
  worker.will({report("progress", "Reading."), start("sleep 30"), report("ready", "No.")});
  worker.will({report("progress", "Testing."), start("sleep 30"), report("ready", "No.")});
  ask();
  EXPECT_THAT(replies().front(), AllOf(HasSubstr("**Progress of one:** "), HasSubstr("Reading."),
                                       HasSubstr("**Progress of two:** "), HasSubstr("Testing.")));
}

}  // namespace
}  // namespace superagent::testing
