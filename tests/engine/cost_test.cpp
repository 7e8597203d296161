// What a ticket pays for: its tools and prompt, the provider's cache, and which model it has.
#include "story.hpp"

namespace superagent::testing {
namespace {

using ::testing::SizeIs;

class Offer : public Story {};

TEST_F(Offer, APlainTicketIsNotShownWhatItCannotUse) {
  ask();
  const Prompt& first = worker.served.at(0);
  for (const char* name : {"review", "change_model", "apply_patch"}) {
    EXPECT_THAT(first.tools, Not(Contains(name)));
  }
  EXPECT_THAT(first.tools, AllOf(Contains("edit_file"), Contains("publish")));
  EXPECT_THAT(first.schemas, AllOf(Not(HasSubstr("\"machine\"")), Not(HasSubstr("\"needs\""))));
  EXPECT_THAT(first.system, AllOf(HasSubstr("Reproduce a bug first"), Not(HasSubstr("{")),
                                  Not(HasSubstr("silent")), Not(HasSubstr("To review"))));
  EXPECT_THAT(router.served.at(0).schemas, Not(HasSubstr("\"model\"")));
  EXPECT_THAT(router.served.at(0).system, Not(HasSubstr("calendar")));
}

TEST_F(Offer, AModelThatKnowsPatchesGetsThemInPlaceOfEdits) {
  settings.worker_model.patches = true;
  ask();
  EXPECT_THAT(worker.served.at(0).tools,
              AllOf(Contains("apply_patch"), Not(Contains("edit_file"))));
}

TEST_F(Offer, AToolThatWasNotShownStillSaysWhyItIsOfNoUse) {
  worker.will({call("review", {{"text", "Fine."}})});
  ask();
  EXPECT_THAT(results(worker).at(0), HasSubstr("not asked for on a pull request"));
}

TEST_F(Offer, HowToLookAfterAPullRequestIsSaidOnceAndOnlyToATicketThatIsWoken) {
  ask();
  const std::string guide = "may since have slept";
  EXPECT_FALSE(saw(worker, guide));
  ask("@agent also March");
  ask("@agent also April");
  const Prompt& last = worker.served.back();
  EXPECT_THAT(last.history, HasSubstr(guide));
  EXPECT_EQ(last.history.find(guide), last.history.rfind(guide));
  EXPECT_EQ(last.system + last.schemas, worker.served.at(0).system + worker.served.at(0).schemas);
}

TEST_F(Offer, TheSummaryIsSizedToTheWindowAndHasItsHeadings) {
  settings.worker_model.context_tokens = worker.window_tokens = 72'000;
  for (int step = 0; step < 25; ++step)
    worker.will({start("print " + std::to_string(9000 + step))});
  ask();
  const auto request = std::ranges::find_if(worker.served, &Prompt::wants_summary);
  ASSERT_NE(request, worker.served.end());
  EXPECT_THAT(request->inputs.back().text,
              AllOf(HasSubstr("at most 1000 words"), HasSubstr("Changed:"), HasSubstr("Findings:"),
                    HasSubstr("Left:")));
}

class Cache : public Story {
 protected:
  Cache() {
    settings.worker_model.cache_life = 5min;
    settings.worker_model.write_weight = 1.25;
    worker.cached_percent = 90;
  }

  void read_much_and_publish() {
    for (const char* bytes : {"9001", "9002", "9003", "2004"}) {
      worker.will({start(std::string{"print "} + bytes)});
    }
    worker.will({start("git commit"), publish(), report("ready", "Fixed.")});
    ask();
  }
};

TEST_F(Cache, IsKeptAcrossAJobByRepeatingTheLastRequest) {
  worker.will({start("sleep 580"), start("git commit"), publish()});
  ask();
  ASSERT_THAT(worker.warmings, SizeIs(2));
  for (const Prompt& warming : worker.warmings) {
    EXPECT_EQ(warming.history, worker.served.at(0).history);
    EXPECT_EQ(warming.tools, worker.served.at(0).tools);
  }
  EXPECT_EQ(state(), "waiting review");
  EXPECT_EQ(store().spend_of(TicketId{1}).requests, std::ssize(worker.served) + 2);
}

TEST_F(Cache, IsKeptOnlyUntilThatHasCostAsMuchAsWritingItAgain) {
  worker.will(
      {{"", "start", R"({"command":"sleep 20000","timeout_seconds":30000,"background":true})"}});
  worker.will(Step::words("Waiting."));
  writes("maya", "@agent 29 February fails");
  run_for(5h);
  EXPECT_THAT(worker.warmings, SizeIs(11));
}

TEST_F(Cache, IsNotKeptForAProviderThatHadNothingCached) {
  worker.cached_percent = 0;
  worker.will({start("sleep 580"), start("git commit"), publish()});
  ask();
  EXPECT_THAT(worker.warmings, SizeIs(1));
}

TEST_F(Cache, CostsNothingWhileATicketWaitsForPeople) {
  ask();
  run_for(48h);
  EXPECT_THAT(worker.warmings, IsEmpty());
  EXPECT_THAT(router.warmings, IsEmpty());
}

TEST_F(Cache, AFailureToKeepItHoldsNothingUp) {
  worker.rejects = [](const Prompt& prompt) {
    return prompt.only_cache ? std::optional{Error{ErrorKind::needs_operator, "No."}}
                             : std::nullopt;
  };
  worker.will({start("sleep 580"), start("git commit"), publish()});
  ask();
  EXPECT_EQ(state(), "waiting review");
  EXPECT_THAT(replies(), SizeIs(2));
  EXPECT_EQ(status("/problems"), "[]");
}

TEST_F(Cache, ATicketThatWakesColdSeesOldResultsAsHandlesThatItCanRead) {
  read_much_and_publish();
  const std::size_t whole = worker.served.back().history.size();
  run_for(1h);
  worker.script = [](const Prompt& prompt) -> Step {
    if (prompt.inputs_of("trigger").empty()) return {report("ready", "Seen.")};
    const auto id = prompt.history.find("`read` ms") + 7;
    return {call("read", {{"id", prompt.history.substr(id, prompt.history.find(' ', id) - id)}})};
  };
  const std::size_t woken = worker.served.size();
  ask("@agent what did the first command print?");

  const std::string& shown = worker.served.at(woken).history;
  EXPECT_LT(shown.size(), whole - 25'000);
  EXPECT_THAT(shown, HasSubstr(std::string(2004, '.')));
  EXPECT_THAT(worker.served.at(woken + 1).history, StartsWith(shown));
  EXPECT_THAT(worker.served.at(woken + 1).results.at(0), HasSubstr(std::string(9001, '.')));
}

TEST_F(Cache, ATicketThatWakesWarmKeepsItsHistory) {
  settings.worker_model.cache_life = 24h;
  read_much_and_publish();
  const std::string before = worker.served.back().history;
  ask("@agent also March");
  EXPECT_THAT(worker.served.back().history, StartsWith(before));
}

TEST_F(Cache, CachedInputCountsTowardsTheDayByItsPrice) {
  settings.worker_model.cached_weight = 0.2;
  worker.cached_percent = 100;
  ask();
  const Spend spend = store().spend_of(TicketId{1});
  EXPECT_NEAR(
      static_cast<double>(spend.weighted_tokens),
      static_cast<double>(spend.input_tokens) / 5 + static_cast<double>(spend.output_tokens), 2);
}

TEST_F(Cache, ADayOfMostlyCachedInputDoesNotPauseWork) {
  settings.budget.daily_tokens = 40'000;
  for (int step = 0; step < 20; ++step) worker.will({start("echo " + std::to_string(step))});
  worker.will({start("git commit"), publish()});
  ask();
  EXPECT_GT(store().spend_of(TicketId{1}).input_tokens, settings.budget.daily_tokens);
  EXPECT_EQ(state(), "waiting review");
}

class RouterHistory : public Story {
 protected:
  void chat_on(int messages) {
    for (int at = 0; at < messages; ++at) {
      router.will({reply("Answer " + std::to_string(++count_) + ".")});
      writes("maya", "@agent question " + std::to_string(count_) + repeated(" lorem", 100),
             "acme/widgets#" + std::to_string(100 + count_));
      run_for(20s);
    }
  }

 private:
  int count_ = 0;
};

TEST_F(RouterHistory, StaysShortWithoutASummaryAndKeepsTheLastTurnsAndOpenTickets) {
  ask();
  chat_on(100);
  EXPECT_THAT(router.served, SizeIs(102));
  for (std::size_t at = 3; at < router.served.size(); ++at) {
    const std::string& history = router.served[at].history;
    EXPECT_LT(history.size(), 30'000U);
    EXPECT_THAT(history, AllOf(HasSubstr("Answer " + std::to_string(at - 2) + "."),
                               HasSubstr("fix-parser")));
  }
}

TEST_F(RouterHistory, IsCutSoonerOnceTheCacheHasLapsed) {
  chat_on(12);
  EXPECT_THAT(router.served.back().history, HasSubstr("Answer 1."));
  run_for(2h);
  chat_on(1);
  EXPECT_THAT(router.served.back().history,
              AllOf(Not(HasSubstr("Answer 1.")), HasSubstr("Answer 12.")));
}

class NamedModels : public Story {
 protected:
  NamedModels() { settings.named_models["strong"] = {.description = "For hard bugs."}; }
  void TearDown() override {
    Story::TearDown();
    EXPECT_THAT(strong.ill_formed, IsEmpty());
  }
};

TEST_F(NamedModels, APersonChoosesOneWithTheRequest) {
  router.will({accept({{"model", "strong"}})});
  ask("@agent use the Strong model for this");
  EXPECT_THAT(router.served.at(0).system, HasSubstr("strong: For hard bugs."));
  EXPECT_THAT(worker.served, IsEmpty());
  EXPECT_EQ(state(), "waiting review");
}

TEST_F(NamedModels, APersonChoosesOneLater) {
  ask();
  worker.will({call("change_model", {{"name", "strong"}})});
  ask("@agent try again with the strong model");
  EXPECT_THAT(results(strong), Contains(HasSubstr("You are now the strong model")));
}

TEST_F(NamedModels, NoModelChoosesOneOfItsOwnAccord) {
  router.will({accept({{"model", "strong"}})});
  worker.will(
      {call("change_model", {{"name", "strong"}}), call("change_model", {{"name", "best"}})});
  ask();
  EXPECT_THAT(results(router), Contains(HasSubstr("no teammate has asked")));
  EXPECT_THAT(worker.served.at(1).results,
              ElementsAre(HasSubstr("no teammate has asked"), HasSubstr("There are: strong.")));
  EXPECT_THAT(strong.served, IsEmpty());
}

TEST_F(NamedModels, ATicketThatWouldFailMovesUpOnce) {
  settings.named_models["strong"].when_stuck = true;
  worker.script = strong.script = always({report("failed", "I cannot.")});
  ask();
  EXPECT_THAT(worker.served, SizeIs(1));
  EXPECT_THAT(strong.served, SizeIs(1));
  EXPECT_TRUE(saw(strong, "you take over"));
  EXPECT_EQ(state(), "failed");
}

TEST_F(NamedModels, ATicketThatLoopsOrBabblesMovesUp) {
  settings.named_models["strong"].when_stuck = true;
  strong.script = always({report("ready", "Found it.")});
  worker.script = always({start("false")});
  ask();
  EXPECT_THAT(replies(), Contains(StartsWith("Found it.")));
  worker.script = always({call("no_such_tool")});
  ask("@agent another", other_issue);
  EXPECT_THAT(replies(other_issue), Contains(StartsWith("Found it.")));
}

TEST_F(NamedModels, MovingUpRenewsNoBudget) {
  settings.named_models["strong"].when_stuck = true;
  settings.budget.ticket_requests = 3;
  worker.will({report("failed", "I cannot.")});
  strong.script = always({start("false")});
  ask();
  EXPECT_THAT(strong.served, SizeIs(2));
  EXPECT_EQ(state(), "waiting budget");
}

TEST_F(NamedModels, WithoutWhenStuckAFailureIsFinal) {
  worker.script = always({report("failed", "I cannot.")});
  ask();
  EXPECT_THAT(strong.served, IsEmpty());
  EXPECT_EQ(state(), "failed");
}

}  // namespace
}  // namespace superagent::testing
