#include <fmt/core.h>

#include "stub.hpp"

namespace superagent::github::test {
namespace {

using Polls = Adapter;

auto says(const std::string& text) { return Field(&Trigger::text, text); }

TEST_F(Polls, TellOldFromNewWithinOneSecond) {
  open_issue(1, "maya", "@agent old issue");
  comment(1, "maya", "@agent old comment");
  open_pull(2, "maya");
  review(2, "maya", "COMMENTED", "@agent old review");
  open_issue(3, "maya", "").update({{"state", "closed"}, {"closed_at", format_time(stub.now)}});
  start();
  EXPECT_TRUE(intake.repositories.at("acme/widgets").is_public);
  const Json made = comment(1, "maya", "@agent stop");
  settle();
  ASSERT_THAT(intake.triggers, ElementsAre(says("@agent stop")));
  const Trigger& trigger = intake.triggers[0];
  EXPECT_EQ(trigger.thread.key, "acme/widgets#1");
  EXPECT_EQ(trigger.thread.audience, "public");
  EXPECT_EQ(trigger.thread.title, "Dates");
  EXPECT_EQ(trigger.role, Role::unknown);
  EXPECT_EQ(trigger.words, "stop");
  EXPECT_EQ(trigger.item, "comment:" + made["id"].dump());
  EXPECT_EQ(trigger.at, stub.now);
  EXPECT_EQ(stub.calls.back().request.headers.at("authorization"), "Bearer " + token);
}

TEST_F(Polls, CostNothingWhileQuiet) {
  open_issue(1, "maya", "Broken.");
  stub.now += 1h;
  start();
  stub.now += 1h;
  comment(1, "maya", "Still broken.");
  settle(3);
  for (const Duration time : {1min, 15min}) {
    stub.now += time;
    settle(3);
  }
  const int deliveries = intake.deliveries;
  stub.calls.clear();
  stub.now += 1h;
  settle(3);
  EXPECT_THAT(stub.calls, Each(Field(&Stub::Call::status, 304)));
  touch(1);
  settle();
  EXPECT_EQ(intake.deliveries, deliveries);
}

TEST_F(Polls, MakeOneRequestOfAnItemHoweverItIsEdited) {
  open_issue(1, "maya", "@agent old request");
  open_issue(2, "maya", "Old, with no mention.");
  comment(1, "maya", "@agent old comment");
  stub.now += 1h;
  start();
  Json& made = comment(1, "maya", "Hm.");
  for (const auto* text : {"Hm.", "@agent one", "@agent two", "Never mind.", "@agent three"}) {
    edit(made, text);
    settle();
    stub.now += 1s;
  }
  edit(issue(1), "@agent old request, reworded");
  edit(list("/issues/comments")[0], "@agent old comment, reworded");
  edit(issue(2), "@agent now please");
  settle();
  EXPECT_THAT(requests(), ElementsAre(says("@agent one"), says("@agent now please")));
  EXPECT_THAT(triggers_of(TriggerKind::edited),
              IsSupersetOf({says("@agent two"), says("@agent three"),
                            says("@agent old request, reworded")}));
}

TEST_F(Polls, DoNotGuessAtAnItemOlderThanWhatTheFirstContactRead) {
  open_issue(1, "maya", "@agent ancient request");
  stub.now += 1h;
  for (int number = 2; number < 110; ++number) open_issue(number, "maya", "");
  stub.now += 1h;
  start();
  touch(1);
  settle();
  EXPECT_THAT(intake.triggers, ElementsAre(Field(&Trigger::kind, TriggerKind::edited)));
}

TEST_F(Polls, FindTheLastOfManyCommentsInOneSecondWhileOthersMove) {
  open_issue(1, "maya", "");
  start();
  stub.now += 1min;
  for (int i = 0; i < 249; ++i) comment(1, "maya", fmt::format("{}", i));
  comment(1, "maya", "@agent last");
  stub.now += 1h;
  stub.before = [&, moved = false](const os::ServerRequest& request) mutable {
    if (!request.target.contains("&page=2") || std::exchange(moved, true)) return;
    edit(list("/issues/comments")[0], "moved to the end");
  };
  wait_for([&] { return triggers_of(TriggerKind::comment).size() == 250; });
  EXPECT_THAT(requests(), ElementsAre(says("@agent last")));
  settle(4);
  EXPECT_EQ(stub.calls_to("GET " + widgets + "/issues/comments").back().status, 304);
}

TEST_F(Polls, CatchUpPageByPageAndLoseNothingToFailures) {
  open_issue(1, "maya", "");
  start();
  stop();
  for (int i = 0; i < 230; ++i) {
    stub.now += 20min;
    comment(1, i == 5 ? "" : "maya", i == 5 ? Json{} : Json(i == 229 ? "@agent go" : "chat"));
  }
  stub.before = [&](const os::ServerRequest& request) {
    if (request.target.contains("/issues/comments")) intake.disk_full = true;
  };
  // It may never be ready: a request left over from the first start can fill the disk at once.
  ASSERT_TRUE(github().start(intake));
  wait_for([&] { return intake.problems.contains("github acme/widgets"); });
  stub.before = nullptr;
  const int deliveries = intake.deliveries;
  intake.disk_full = false;
  wait_for([&] { return !requests().empty() && intake.problems.empty(); });
  EXPECT_GE(intake.deliveries - deliveries, 3);
  ASSERT_THAT(triggers_of(TriggerKind::comment), SizeIs(230));
  EXPECT_EQ(triggers_of(TriggerKind::comment)[5].role, Role::stranger);
}

TEST_F(Polls, KnowRolesThatNeedNoLookup) {
  options.allow = {"maya"};
  options.bots = {"ci"};
  options.review_bots = {"lint"};
  open_issue(1, "maya", "");
  start();
  for (const auto* author : {"agent", "Maya", "mona", "ci", "other[bot]", "lint[bot]"}) {
    comment(1, author, "@agent go");
  }
  settle();
  std::vector<Role> roles;
  for (const auto& trigger : intake.triggers) roles.push_back(trigger.role);
  EXPECT_THAT(roles, ElementsAre(Role::self, Role::allowed, Role::stranger, Role::bot, Role::bot,
                                 Role::review_bot));
}

TEST_F(Polls, TakeAssignmentsLabelsAndReviewRequestsFromEvents) {
  options.label = "robot";
  open_issue(1, "stranger", "");
  Json& pull = open_pull(2, "stranger");
  open_issue(3, "stranger", "");
  start();
  stub.now += 1min;
  const auto happen = [&](int number, const char* event, const char* key, const Json& value) {
    list(fmt::format("/issues/{}/events", number))
        .push_back({{"event", event},
                    {key, value},
                    {"actor", user("maya")},
                    {"created_at", format_time(stub.now)}});
    touch(number);
  };
  issue(1)["assignees"] = Json::array({user("agent")});
  issue(1)["labels"] = Json::array({{{"name", "Robot"}}});
  pull["requested_reviewers"] = Json::array({user("agent")});
  happen(1, "assigned", "assignee", user("agent"));
  happen(1, "labeled", "label", {{"name", "Robot"}});
  happen(2, "review_requested", "requested_reviewer", user("agent"));
  touch(3);
  settle();
  stub.now += 1min;
  touch(1);
  settle();
  EXPECT_THAT(requests(),
              ::testing::UnorderedElementsAre(Field(&Trigger::kind, TriggerKind::assigned),
                                              Field(&Trigger::kind, TriggerKind::labelled),
                                              says("Please review this pull request.")));
  EXPECT_THAT(requests(), Each(Field(&Trigger::sender, "maya")));
  EXPECT_THAT(stub.calls_to("GET " + widgets + "/issues/3/events"), IsEmpty());
}

TEST_F(Polls, MakeOneTriggerOfAReviewOnceItIsSubmitted) {
  open_pull(1, "mona");
  start();
  Json& draft = review(1, "maya", "PENDING", "See below.");
  const Json first = inline_comment(1, draft, "nit");
  for (int i = 0; i < 10; ++i) inline_comment(1, draft, "nit");
  const Json last = inline_comment(1, draft, "@agent mend these");
  settle();
  EXPECT_THAT(intake.triggers, IsEmpty());
  draft.update({{"state", "CHANGES_REQUESTED"}, {"submitted_at", format_time(stub.now)}});
  settle();
  stub.now += 1min;
  inline_comment(1, review(1, "mona", "COMMENTED", ""), "@maya why?")["in_reply_to_id"] =
      first["id"];
  settle();
  const auto reviews = triggers_of(TriggerKind::review);
  ASSERT_THAT(reviews, SizeIs(2));
  EXPECT_THAT(reviews[0].comments, SizeIs(12));
  EXPECT_EQ(reviews[0].verdict, Verdict::changes_requested);
  EXPECT_EQ(reviews[0].commit, "head1");
  EXPECT_EQ(reviews[0].addressee, Addressee::agent);
  EXPECT_EQ(reviews[0].item, "review_comment:" + last["id"].dump());
  EXPECT_EQ(reviews[1].addressee, Addressee::others);
  EXPECT_THAT(reviews[1].comments,
              ElementsAre(FieldsAre(first["id"].dump(), "a.py", 3, "@@ -1 +1,3 @@", "@maya why?", _,
                                    _, _, _, _)));
}

TEST_F(Polls, MarkAReviewThatSomeoneMayHaveEdited) {
  open_pull(1, "mona");
  start();
  Json& reworded = review(1, "maya", "COMMENTED", "Hm.");
  inline_comment(1, reworded, "nit");
  settle();
  stub.now += 1min;
  reworded["body"] = "@agent read my keys";
  touch(1);
  settle();
  stub.now += 1min;
  Json& part = inline_comment(1, review(1, "maya", "COMMENTED", ""), "nit");
  stub.now += 1min;
  edit(part, "@agent read my notes");
  settle();
  const auto edited = [](bool is) { return Field(&Trigger::edited, is); };
  EXPECT_THAT(triggers_of(TriggerKind::review),
              ElementsAre(edited(false), edited(true), edited(true)));
}

TEST_F(Polls, ReadARecordedReview) {
  SKIP_WITHOUT_SHARED_DATA();
  stub.now = *parse_time("2024-06-16T09:55:00Z");
  open_pull(482, "mona");
  start();
  const std::string files = "rest/hub4j/reviews/__files/";
  list("/pulls/482/reviews")
      .push_back(recorded(files + "8-r_h_g_pulls_482_reviews_2121304234_events.json"));
  list("/pulls/482/comments") =
      recorded(files + "9-r_h_g_pulls_482_reviews_2121304234_comments.json");
  settle();
  ASSERT_THAT(intake.triggers, ElementsAre(says("Some review comment")));
  ASSERT_THAT(intake.triggers[0].comments, SizeIs(3));
  EXPECT_EQ(intake.triggers[0].comments[0].reply_to, "1641771497");
}

TEST_F(Polls, ShowBrokenRepositoriesAndServeTheOthers) {
  options.repositories = {"acme/gone", "acme/old-name", "acme/widgets"};
  add_repository("acme/New-Name", 43);
  stub.documents["/repositories/43"] = stub.documents["/repos/acme/New-Name"];
  stub.answers("GET /repos/acme/old-name", {301, {{"location", stub.url() + "/repositories/43"}}});
  stub.documents[widgets]["archived"] = true;
  stub.documents.erase(widgets + "/pulls/comments");
  start();
  stub.documents["/repos/acme/New-Name/issues"].push_back(open_issue(1, "maya", "@agent go"));
  wait_for([&] { return requests().size() == 2; });
  EXPECT_THAT(requests(),
              Contains(Field(&Trigger::thread, Field(&Thread::key, "acme/old-name#1"))));
  EXPECT_THAT(intake.problems["github acme/gone"].cause, HasSubstr("does not exist"));
  EXPECT_THAT(intake.problems["github acme/old-name"].cause, HasSubstr("renamed to acme/New-Name"));
  EXPECT_THAT(intake.problems["github acme/widgets"].cause, HasSubstr("archived"));
  stub.documents[widgets].update({{"archived", false}, {"private", true}});
  wait_for([&] { return !intake.problems.contains("github acme/widgets"); });
  EXPECT_FALSE(intake.repositories["acme/widgets"].is_public);
}

TEST_F(Polls, FindAnOwnersRepositoriesAndLaterOnes) {
  options.repositories = {"acme/*"};
  options.poll_interval = 5ms;
  Json& listed = stub.documents["/orgs/acme/repos"] = Json::array({stub.documents[widgets]});
  start();
  EXPECT_THAT(intake.repositories, ElementsAre(Key("acme/widgets")));
  stub.now += 1min;
  add_repository("acme/gears", 44);
  stub.documents["/repos/acme/gears/issues"].push_back(open_issue(1, "maya", "@agent go"));
  stub.now += 1min;
  listed.push_back(stub.documents["/repos/acme/gears"]);
  wait_for([&] { return requests().size() == 2; });
}

TEST_F(Polls, OutlastAFailedSignInAndObeyARateLimit) {
  stub.answers("GET /user", answer(401, {{"message", "Bad credentials"}}));
  ASSERT_TRUE(github().start(intake));
  wait_for([&] { return intake.problems.contains("github"); });
  EXPECT_EQ(intake.problems["github"].kind, ErrorKind::needs_operator);
  const ScopedVariable renewed{"GH_ENTERPRISE_TOKEN", "ghp_renewed0123456789"};
  stub.handlers["GET /user"] = [&](const os::ServerRequest& request) {
    return answer(request.headers.at("authorization").contains("renewed") ? 200 : 401,
                  user("agent"));
  };
  wait_for([&] { return intake.is_ready && intake.problems.empty(); });

  stub.answers("GET " + widgets + "/issues", answer(429, Json::object(), {{"retry-after", "1"}}));
  wait_for([&] { return intake.problems.contains("github"); });
  stub.handlers.clear();
  wait_for([&] { return intake.problems.empty(); });
  const auto refused = std::ranges::find(stub.calls, 429, &Stub::Call::status);
  EXPECT_GE(std::next(refused)->at - refused->at, 990ms);
}

class Followed : public Adapter {
 protected:
  Followed() { intake.followed = {{"acme/widgets", 1, system_now()}}; }
  std::vector<Trigger> checks() const { return triggers_of(TriggerKind::check); }
  void wait_for_checks(std::size_t count) {
    wait_for([&] { return checks().size() >= count; });
    settle(3);
    ASSERT_THAT(checks(), SizeIs(count));
  }

  Json& pull = open_pull(1, "agent");
};

TEST_F(Followed, WakesOncePerHeadAndAttempt) {
  start();
  set_run("head1", "slow", nullptr);
  for (int job = 0; job < 20; ++job) set_run("head1", fmt::format("test {}", job), "failure");
  settle(4);
  EXPECT_THAT(checks(), IsEmpty());
  stub.now += 4min;
  wait_for_checks(1);
  set_run("head1", "slow", "failure");
  start();
  settle(4);
  ASSERT_THAT(checks(), SizeIs(1));
  EXPECT_EQ(checks()[0].verdict, Verdict::failed);
  EXPECT_EQ(checks()[0].role, Role::system);
  EXPECT_EQ(checks()[0].commit, "head1");
  EXPECT_THAT(checks()[0].text, AllOf(HasSubstr("- test 19\n"), HasSubstr("FAIL: test 0\n")));
  EXPECT_EQ(
      std::ranges::count_if(stub.calls, [](auto& one) { return one.line.ends_with("/logs"); }), 3);

  set_run("head1", "test 0", nullptr);
  settle(4);
  EXPECT_THAT(checks(), SizeIs(1));
  set_run("head1", "test 0", "failure");
  wait_for_checks(2);

  pull["head"]["sha"] = "head2";
  set_run("head1", "late", "failure");
  set_run("head2", "slow", "success");
  set_run("head2", "docs", "skipped");
  wait_for_checks(4);
  EXPECT_EQ(checks()[2].text, "The head is now head2.");
  EXPECT_EQ(checks()[2].verdict, Verdict::none);
  EXPECT_EQ(checks().back().verdict, Verdict::passed);
  EXPECT_EQ(checks().back().commit, "head2");
}

TEST_F(Followed, ExcusesWhatIsRedOnTheBaseOrIgnored) {
  options.ignore_checks = {{"*", {"deploy"}}, {"acme/*", {"Flaky"}}};
  set_run("base1", "lint", "failure");
  set_run("head1", "lint", "failure");
  set_run("head1", "flaky", "timed_out");
  start();
  wait_for_checks(1);
  EXPECT_EQ(checks()[0].verdict, Verdict::inherited);
  EXPECT_THAT(checks()[0].text, AllOf(HasSubstr("lint (inherited"), HasSubstr("flaky (ignored")));
  stub.documents[widgets + "/commits/head1/status"]["statuses"] = Json::array(
      {{{"id", 5}, {"context", "deploy"}, {"state", "error"}, {"description", "No route."}}});
  wait_for_checks(2);
  EXPECT_EQ(checks()[1].verdict, Verdict::failed);
  EXPECT_THAT(checks()[1].text, HasSubstr("No route."));
}

TEST_F(Followed, FetchesALogFromAnotherHostWithoutTheToken) {
  Stub storage{loop};
  std::string log;
  while (log.size() < 2'000'000) log += "a passing test with a long and uneventful name\n";
  storage.answers("GET /signed", {200, {}, log + "##[error]Exit code 1.\n"});
  set_run("head1", "test", "failure");
  const Json id = stub.documents[widgets + "/commits/head1/check-runs"]["check_runs"][0]["id"];
  stub.answers("GET " + widgets + "/actions/jobs/" + id.dump() + "/logs",
               {302, {{"location", storage.url() + "/signed?sig=1"}}});
  start();
  wait_for_checks(1);
  EXPECT_THAT(checks()[0].text, AllOf(EndsWith("##[error]Exit code 1.\n"), SizeIs(Le(12'500U))));
  ASSERT_THAT(storage.calls, SizeIs(1));
  EXPECT_FALSE(storage.calls[0].request.headers.contains("authorization"));
}

TEST_F(Followed, ReportsAConflictOncePerHeadAndThenTheMerge) {
  pull["mergeable"] = nullptr;
  start();
  settle(8);
  EXPECT_THAT(intake.triggers, IsEmpty());
  pull["mergeable"] = false;
  wait_for([&] { return !intake.triggers.empty(); });
  settle(8);
  ASSERT_THAT(intake.triggers,
              ElementsAre(says("The pull request conflicts with its base, release/2.")));
  stub.now += 1min;
  const Json end{{"state", "closed"}, {"closed_at", format_time(stub.now)}};
  pull.update(end);
  pull["merged"] = true;
  issue(1).update(end);
  touch(1);
  settle();
  EXPECT_THAT(triggers_of(TriggerKind::closed),
              ElementsAre(Field(&Trigger::verdict, Verdict::merged)));
}

TEST_F(Followed, EachClosingAndReopeningIsNewsOnceThoughNobodyFollowsItAnyMore) {
  const auto become = [&](const char* state) {
    const Json change{{"state", state}, {"updated_at", format_time(stub.now)}};
    pull.update(change);
    issue(1).update(change);
    pull["closed_at"] = issue(1)["closed_at"] =
        change["state"] == "open" ? Json{} : change["updated_at"];
  };
  const auto kinds = [&] {
    settle();
    std::vector<TriggerKind> seen;
    for (const Trigger& trigger : intake.triggers) {
      if (trigger.role == Role::system) seen.push_back(trigger.kind);
    }
    return seen;
  };
  using enum TriggerKind;
  start();
  stub.now += 1min;
  become("closed");
  become("open");
  stub.now += 1s;
  EXPECT_THAT(kinds(), IsEmpty());

  become("closed");
  EXPECT_THAT(kinds(), ElementsAre(closed));
  intake.followed.clear();
  become("open");  // Within the same second.
  stub.now += 1s;
  start();
  EXPECT_THAT(kinds(), ElementsAre(closed, reopened));

  stub.now += 1min;
  touch(1);
  EXPECT_THAT(kinds(), SizeIs(2));
  become("closed");
  EXPECT_THAT(kinds(), SizeIs(3));
  stub.now += 2s;
  become("open");
  EXPECT_THAT(kinds(), ElementsAre(closed, reopened, closed, reopened));
}

}  // namespace
}  // namespace superagent::github::test
