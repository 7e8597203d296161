// What GitHub does when a repository is large, a list is late, or its servers are slow.
#include "api.hpp"
#include "poll_budget.hpp"
#include "responses.hpp"
#include "stub.hpp"

namespace superagent::github::test {
namespace {

using Troubles = Adapter;

auto says(const std::string& text) { return Field(&Trigger::text, text); }

TEST_F(Troubles, APullRequestThatCannotBeReadHoldsUpNothingAndIsNotForgotten) {
  start();
  stub.now += 1min;
  stub.answers("GET " + widgets + "/pulls/1/reviews", {502});
  open_pull(1, "mona");
  review(1, "maya", "COMMENTED", "@agent in a review");
  open_issue(2, "maya", "@agent in an issue");
  wait_for([&] { return intake.problems.contains("github acme/widgets"); });
  EXPECT_THAT(intake.problems["github acme/widgets"].cause, HasSubstr("#1"));
  EXPECT_THAT(requests(), ElementsAre(says("@agent in an issue")));

  stub.now += 1h;
  settle(3);
  stop();
  stub.handlers.erase("GET " + widgets + "/pulls/1/reviews");
  start();
  wait_for([&] { return requests().size() == 2 && intake.problems.empty(); });
  EXPECT_EQ(requests()[1].text, "@agent in a review");
}

TEST_F(Troubles, CommentsThatTimeOutInFullPagesAreReadInSmallOnes) {
  open_pull(1, "mona");
  stub.now += 1min;
  start();
  stub.now += 1min;
  const auto line = "GET " + widgets + "/pulls/1/comments";
  stub.before = [&](const os::ServerRequest& request) {
    stub.handlers.erase(line);
    if (request.target.contains("per_page=100")) stub.answers(line, {502});
  };
  const Json made = review(1, "maya", "COMMENTED", "@agent mend these");
  for (int i = 0; i < 60; ++i) inline_comment(1, made, "nit");
  wait_for([&] { return !requests().empty(); });
  EXPECT_THAT(requests()[0].comments, SizeIs(60));
}

TEST_F(Troubles, ListsThatTimeOutWithoutSinceStopNeitherTheFirstContactNorDoctor) {
  open_issue(1, "maya", "");
  comment(1, "maya", "@agent ancient");
  stub.now += 48h;
  stub.before = [&](const os::ServerRequest& request) {
    for (const auto* path : {"/issues/comments", "/pulls/comments"}) {
      stub.handlers.erase("GET " + widgets + path);
      if (!request.target.contains("since=")) stub.answers("GET " + widgets + path, {502});
    }
  };
  start();
  edit(list("/issues/comments")[0], "@agent ancient, reworded");
  comment(1, "maya", "@agent new");
  settle();
  EXPECT_THAT(requests(), ElementsAre(says("@agent new")));

  const auto findings =
      await<std::vector<Source::Finding>>(loop, [&](auto done) { github().diagnose(done); });
  for (const auto& [subject, result] : *findings) {
    EXPECT_THAT(result ? *result : result.error().cause, Not(HasSubstr("502"))) << subject;
  }
}

TEST_F(Troubles, ACommentThatShowsMinutesLateIsFoundAndThenPollsAreFreeAgain) {
  open_issue(1, "maya", "");
  start();
  stub.now += 1h;
  comment(1, "maya", "Chat.");
  const Json late = comment(1, "maya", "@agent late");
  list("/issues/comments").erase(1);
  settle(3);
  stub.now += 2min;
  settle(3);
  list("/issues/comments").push_back(late);
  settle(3);
  EXPECT_THAT(requests(), IsEmpty());

  stub.now += 12min;
  wait_for([&] { return !requests().empty(); });
  settle(3);
  stub.calls.clear();
  stub.now += 1h;
  settle(3);
  EXPECT_THAT(stub.calls, Each(Field(&Stub::Call::status, 304)));
}

TEST_F(Troubles, AnOwnersRepositoriesThatTheAgentMayOnlyReadAreLeftOut) {
  options.repositories = {"acme/*"};
  add_repository("acme/site", 44);
  stub.documents["/repos/acme/site"]["permissions"] = {{"push", false}, {"pull", true}};
  stub.documents["/orgs/acme/repos"] =
      Json::array({stub.documents["/repos/acme/site"], stub.documents[widgets]});
  start();
  EXPECT_THAT(intake.repositories, ElementsAre(Key("acme/widgets")));
}

TEST_F(Troubles, ARefusalSaysWhatTheCredentialLacks) {
  const auto remedy = [](const os::Headers& headers) {
    return error_of("GET", "https://github.example/x", answer(403, Json::object(), headers)).remedy;
  };
  EXPECT_THAT(remedy({{"x-accepted-github-permissions", "checks=read"}}), HasSubstr("checks=read"));
  EXPECT_THAT(remedy({{"x-github-sso", "required; url=https://github.example/sso"}}),
              HasSubstr("single sign-on"));

  options.repositories = {"mona/private"};
  start();
  EXPECT_THAT(intake.problems["github mona/private"].remedy, HasSubstr("accept the invitation"));
  const ScopedVariable fine_grained{"GH_ENTERPRISE_TOKEN", "github_pat_0123456789"};
  start();
  EXPECT_THAT(intake.problems["github mona/private"].remedy, HasSubstr("use a classic token"));
}

TEST(TokenExpiry, IsReadInBothFormsUnlessItIsThePresent) {
  const auto expiry = [](const std::string& header) {
    return token_expiry_in({200,
                            {{"date", "Sat, 01 Mar 2031 12:00:00 GMT"},
                             {"github-authentication-token-expiration", header}}});
  };
  EXPECT_EQ(expiry("2031-03-04 10:00:00 UTC"), parse_time("2031-03-04T10:00:00Z"));
  EXPECT_EQ(expiry("2031-03-04 15:30:00 +0530"), parse_time("2031-03-04T10:00:00Z"));
  for (const auto* header : {"2031-03-01 17:00:01 +0500", "", "a b c", "never, ever, again"}) {
    EXPECT_EQ(expiry(header), std::nullopt) << header;
  }
}

TEST(PollBudget, KeepsResponseTimesWithinTheLimitAndSlowsDownAfterARefusal) {
  const Time now{1000h};
  std::vector<PollState> pulls(200, {.active_at = now, .polled_at = now - 1min});
  const auto requests_a_minute = [&](Load load) {
    return std::ssize(choose_due_polls(pulls, now, 5s, load)) * 5 * 12;
  };
  EXPECT_EQ(requests_a_minute({}), 720);
  for (const Duration taken : {50ms, 250ms, 1000ms}) {
    Load load;
    for (int i = 0; i < 100; ++i) load.note(taken);
    EXPECT_LE(requests_a_minute(load) * taken, 90s) << taken.count();
  }
  EXPECT_EQ(requests_a_minute({.refusals = 1}), 360);
  EXPECT_GT(requests_a_minute({10s, 50}), 0);
}

TEST_F(Troubles, MoreRequestsThanMayRunAtOnceAllEndAndASecondaryLimitIsRemembered) {
  Api api{loop, http, options};
  const auto get = [&] {
    return await<Reply>(loop, [&](auto done) { api.get({.url = "/user"}, done); });
  };
  int answered = 0;
  for (int i = 0; i < 150; ++i) api.get({.url = "/user"}, [&](const auto&) { ++answered; });
  wait_for([&] { return answered == 150; });
  EXPECT_EQ(api.load().refusals, 0);
  stub.answers("GET /user",
               answer(403, {{"message", "You have exceeded a secondary rate limit."}}));
  EXPECT_FALSE(get());
  EXPECT_EQ(api.load().refusals, 1);
}

}  // namespace
}  // namespace superagent::github::test
