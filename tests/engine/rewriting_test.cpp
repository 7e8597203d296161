// Whose commits `publish` may replace, and a base that changes.
#include "story.hpp"

namespace superagent::testing {
namespace {

class Rewrite : public Story {
 protected:
  void will_squash() {
    worker.will(
        {start("git squash"), {"", "publish", R"({"title":"One","body":"B","rewrite":true})"}});
    will_report();
  }
  // Over unpublished work, only the second report counts.
  void will_report() { worker.script = always({report("ready", "Done.")}); }
  void says(const std::string& sender, const std::string& text) {
    writes(sender, text, pull().thread);
    run_until_idle();
  }
  // Of `publish`.
  std::string last_result() {
    auto all = results(worker);
    std::erase_if(all, [](const std::string& result) { return result.contains("not reported"); });
    return all.back();
  }
};

TEST_F(Rewrite, OfItsOwnCommitsIsPushedOnceAndNamesTheOldHeadOnce) {
  ask();
  const std::string old = forge.head_of(pull());
  befall("push", {Error{ErrorKind::uncertain, "Timed out."}, true});
  will_squash();
  says("maya", "squash these");
  ASSERT_EQ(forge.pushes.size(), 2U);
  EXPECT_EQ(forge.pushes[1].replaced, old);
  EXPECT_THAT(replies(pull().thread).back(), HasSubstr("Its head was " + old));
  says("maya", "one more thing");
  EXPECT_THAT(replies(pull().thread).back(), Not(HasSubstr("Its head was")));
}

TEST_F(Rewrite, OfItsOwnBranchSparesAPersonsCommitEvenIfAsked) {
  ask();
  const std::string theirs = forge.person_pushes(pull());
  worker.will({start("git merge")});
  will_squash();
  says("maya", "@agent please squash");
  EXPECT_THAT(last_result(), StartsWith("error:"));
  EXPECT_EQ(forge.head_of(pull()), theirs);
}

TEST_F(Rewrite, OfAPersonsBranchNeedsItsAuthorsWordsEachTime) {
  forge.person_opens("omar", "acme/widgets", "feature");
  for (const auto& [sender, text] : {std::pair{"maya", "@agent please squash"},
                                     {"omar", "@agent tidy this"},
                                     {"omar", "@maya please squash"}}) {
    writes(sender, text, pull().thread);
    will_squash();
    says("maya", "@agent go on");
    EXPECT_THAT(last_result(), HasSubstr("only if the pull request's author, omar, asks")) << text;
  }
  EXPECT_THAT(forge.pushes, IsEmpty());
  will_squash();
  says("omar", "@agent please squash");
  will_squash();
  says("omar", "@agent and the typo");
  EXPECT_EQ(forge.pushes.size(), 1U);
}

TEST_F(Rewrite, LosesNoCommitThatComesBeforeThePush) {
  forge.person_opens("omar", "acme/widgets", "feature");
  befall("push", {.latency = 1min});
  will_squash();
  writes("omar", "@agent please squash", pull().thread);
  ASSERT_TRUE(run_until([&] { return calls["push"] > 0; }));
  const std::string late = forge.person_pushes(pull());
  run_until_idle();
  EXPECT_EQ(forge.head_of(pull()), late);
  EXPECT_THAT(replies(pull().thread).back(), Not(HasSubstr("Its head was")));
}

using Base = Rewrite;

TEST_F(Base, EachOfSeveralGetsAPullRequestThoughTheRequestIsOnAnOpenOne) {
  forge.person_opens("omar", "acme/widgets", "release/1");
  forge.person_opens("omar", "acme/widgets", "release/2");
  const std::string thread = forge.person_opens("omar", "acme/widgets", "feature").thread;
  router.will({accept({{"base", "release/1"}}), accept({{"base", "2"}})});
  ask("@agent backport this to both", thread);
  ASSERT_EQ(forge.pulls.size(), 5U);
  EXPECT_THAT((std::set{forge.pulls[3].text.base_branch, forge.pulls[4].text.base_branch}),
              ElementsAre("release/1", "release/2"));
}

TEST_F(Base, ThatAPersonChoseStaysAndTheWorkerIsTold) {
  ask();
  forge.person_retargets(pull(), "release");
  const auto publish_into_trunk = [&] {
    worker.will(
        {start("git commit"), call("publish", {{"title", "T"}, {"body", "B"}, {"base", "trunk"}})});
    will_report();
    says("maya", "one more thing");
    return last_result();
  };
  EXPECT_THAT(publish_into_trunk(), AllOf(HasSubstr("(base: release)"), HasSubstr("now release")));
  EXPECT_THAT(publish_into_trunk(), HasSubstr("goes into release"));
  EXPECT_EQ(pull().text.base_branch, "release");
}

}  // namespace
}  // namespace superagent::testing
