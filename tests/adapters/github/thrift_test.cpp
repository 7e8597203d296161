// What polls cost in counted requests and in stored cursors.
#include <fmt/core.h>

#include "stub.hpp"

namespace superagent::github::test {
namespace {

class Thrift : public Adapter {
 protected:
  // The requests that count against the rate limit, from now until the polls have settled.
  std::vector<std::string> counted(const std::function<void()>& first = [] {}) {
    stub.calls.clear();
    first();
    settle(4);
    std::vector<std::string> lines;
    for (const auto& call : stub.calls) {
      if (call.status != 304) lines.push_back(call.line);
    }
    return lines;
  }

  void let_pass(Duration time) {
    settle();
    stub.now += time;
    settle();
  }

  const std::string issues = "GET " + widgets + "/issues";
  const std::string comments = "GET " + widgets + "/issues/comments";
};

TEST_F(Thrift, ARestartReadsOnlyWhatItTakesToKnowAnEmptyList) {
  stub.documents[widgets]["private"] = true;
  start();
  open_pull(1, "agent");
  comment(1, "maya", "Fine.");
  review(1, "maya", "COMMENTED", "Good.");
  set_run("head1", "test", "success");
  stub.documents[widgets + "/commits/head1/status"]["statuses"] = Json::array();
  intake.followed = {{"acme/widgets", 1, system_now()}};
  wait_for([&] { return !triggers_of(TriggerKind::check).empty(); });
  let_pass(1min);
  stop();
  intake.repositories.clear();
  intake.triggers.clear();

  EXPECT_THAT(counted([&] { start(); }), ElementsAre("GET /user", issues, comments));
  EXPECT_FALSE(intake.repositories.at("acme/widgets").is_public);
  EXPECT_THAT(intake.triggers, IsEmpty());

  stop();
  stub.documents[widgets]["private"] = false;
  comment(1, "maya", "@agent more");
  set_run("head1", "late", "failure");
  start();
  wait_for([&] { return !requests().empty() && !triggers_of(TriggerKind::check).empty(); });
  EXPECT_TRUE(intake.repositories.at("acme/widgets").is_public);
  EXPECT_EQ(triggers_of(TriggerKind::check)[0].thread.key, "acme/widgets#1");
}

TEST_F(Thrift, ANewTokenCostsOneListAndTheRepository) {
  start();
  open_issue(1, "maya", "");
  comment(1, "maya", "Hm.");
  let_pass(1min);
  const auto lines = counted([&] {
    stub.etag_salt = [](const os::ServerRequest&) { return "another token"; };
    settle(14);
  });
  EXPECT_THAT(lines, UnorderedElementsAre("GET " + widgets, _));
}

TEST_F(Thrift, AServerWhoseEtagsDependOnTheAddressGetsEachListsOwn) {
  stub.etag_salt = [](const os::ServerRequest& request) { return request.target; };
  start();
  settle();
  EXPECT_THAT(counted(), IsEmpty());
}

TEST_F(Thrift, AListOfSeveralPagesIsConditionalToo) {
  open_pull(1, "agent");
  for (int i = 0; i < 299; ++i) review(1, "maya", "COMMENTED", "Old.");
  stub.now += 1h;
  stub.documents[widgets + "/commits/head1/status"]["statuses"] = Json::array();
  stub.documents[widgets + "/commits/head1/check-runs"]["check_runs"] = Json::array();
  intake.followed = {{"acme/widgets", 1, system_now()}};
  start();
  settle();
  EXPECT_THAT(counted(), IsEmpty());

  // The first fills the last page, and the second starts another. Neither shows in another list.
  const Json untouched = issue(1);
  for (const std::size_t count : {1U, 2U}) {
    review(1, "maya", "COMMENTED", "New.");
    issue(1) = untouched;
    wait_for([&] { return triggers_of(TriggerKind::review).size() == count; });
    settle();
  }
  EXPECT_THAT(counted(), IsEmpty());
}

TEST_F(Thrift, ABacklogReadsEachPullRequestsReviewsOnce) {
  start();
  stop();
  stub.now += 1h;
  open_pull(1, "mona");
  for (int i = 0; i < 9; ++i) {
    stub.now += 1min;
    const Json made = review(1, "maya", "COMMENTED", "");
    for (int line = 0; line < 10; ++line) inline_comment(1, made, "nit");
  }
  issue(1).update({{"state", "closed"},
                   {"closed_at", format_time(stub.now)},
                   {"pull_request", {{"merged_at", format_time(stub.now)}}}});
  stub.now += 1h;
  EXPECT_THAT(counted([&] { start(); }),
              AllOf(Contains("GET " + widgets + "/pulls/1/reviews").Times(1),
                    Contains("GET " + widgets + "/pulls/1/comments").Times(1),
                    Not(Contains("GET " + widgets + "/pulls/1"))));
  EXPECT_THAT(triggers_of(TriggerKind::review), SizeIs(9));
  EXPECT_THAT(triggers_of(TriggerKind::closed),
              ElementsAre(Field(&Trigger::verdict, Verdict::merged)));

  edit(list("/pulls/comments")[3], "@agent mend this");
  edit(list("/pulls/1/comments")[3], "@agent mend this");
  wait_for([&] { return !requests().empty(); });
}

TEST_F(Thrift, CursorsLapseWithoutOldWordsBecomingNews) {
  start();
  open_pull(1, "maya");
  comment(1, "maya", "@agent go");
  comment(1, "maya", "Hm.");
  review(1, "maya", "APPROVED", "");
  let_pass(1min);
  const auto kept = intake.forget();
  for (int i = 0; i < 50; ++i) comment(1, "maya", "chat");
  let_pass(lapsing_cursor_life);
  EXPECT_EQ(intake.forget(), kept);

  touch(1);
  edit(list("/issues/comments")[0], "@agent go, reworded");
  edit(list("/issues/comments")[1], "@agent now this");
  edit(list("/issues/comments")[2], "chat, reworded");
  settle();
  EXPECT_THAT(requests(), ElementsAre(Field(&Trigger::text, "@agent now this")));
  EXPECT_THAT(triggers_of(TriggerKind::edited), SizeIs(intake.triggers.size() - 1));
}

}  // namespace
}  // namespace superagent::github::test
