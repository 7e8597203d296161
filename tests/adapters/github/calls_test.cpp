#include <fmt/core.h>

#include "attachments.hpp"
#include "description.hpp"
#include "markdown.hpp"
#include "responses.hpp"
#include "stub.hpp"
#include "superagent/os/tcp.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::github::test {
namespace {

class Calls : public Adapter {
 protected:
  // Calls `method` of the channel, the tracker or the forge, and waits for its end.
  template <class T = void, class Port, class... Parameters, class... Arguments>
  Result<T> call(void (Port::*method)(Parameters...), const Arguments&... arguments) {
    return await<T>(loop, [&](const Done<T>& done) {
      if constexpr (std::is_same_v<Port, Channel>) {
        (github().channel().*method)(arguments..., done);
      } else if constexpr (std::is_same_v<Port, Tracker>) {
        (github().forge().tracker()->*method)(arguments..., done);
      } else {
        (github().forge().*method)(arguments..., done);
      }
    });
  }
  Result<std::string> post(const Post& what) {
    return call<std::string>(&Channel::post, thread, what);
  }
  Result<Role> identify(const std::string& sender) {
    return call<Role>(&Channel::identify, thread.repository, sender);
  }
  Json sent(const std::string& line) {
    const auto calls = stub.calls_to(line);
    return calls.empty() ? Json{} : parse_json(calls.back().request.body);
  }
  std::string diagnosis() {
    std::string text;
    const auto findings =
        await<std::vector<Source::Finding>>(loop, [&](auto done) { github().diagnose(done); });
    for (const auto& [subject, result] : *findings) {
      text += subject + ": " + (result ? *result : "FAULT " + result.error().message()) + "\n";
    }
    return text;
  }

  const std::string post_comment = "POST " + widgets + "/issues/1/comments";
  const std::string post_pull = "POST " + widgets + "/pulls";
  const PullText text{.repository = "acme/widgets",
                      .branch = "agent/fix",
                      .base_branch = "release/2",
                      .title = "Fix",
                      .body = "For @acme/core",
                      .draft = true,
                      .assignee = "maya"};
};

TEST_F(Calls, SignInNamesTheRemedy) {
  const auto sign_in = [&] {
    stop();
    return await<std::string>(loop, [&](auto done) { github().sign_in(done); });
  };
  EXPECT_EQ(sign_in(), "Agent");
  const ScopedVariable none{"GH_ENTERPRISE_TOKEN", ""};
  EXPECT_THAT(sign_in().error(),
              FieldsAre(ErrorKind::needs_operator, _, HasSubstr("gh auth login"), _));
  options.cli = "no-such-gh";
  EXPECT_THAT(sign_in().error(),
              FieldsAre(ErrorKind::needs_operator, _, HasSubstr("github.cli"), _));
}

TEST_F(Calls, IdentifySharesAndCachesLookupsButNotFailures) {
  const auto lookup = "GET " + widgets + "/collaborators/maya/permission";
  stub.answers(lookup, {502});
  EXPECT_EQ(identify("maya").error().kind, ErrorKind::transient);
  stub.handlers.clear();
  github().channel().identify("acme/widgets", "maya", [](const Result<Role>&) {});
  EXPECT_EQ(identify("maya"), Role::allowed);
  EXPECT_EQ(identify("MAYA"), Role::allowed);
  EXPECT_THAT(stub.calls_to(lookup), SizeIs(2));
  EXPECT_EQ(identify("stranger"), Role::stranger);
  EXPECT_EQ(identify("no/such?user"), Role::stranger);
}

TEST_F(Calls, UnderstandRecordedAnswers) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto role_for = [&](const std::string& login, const std::string& mapping) {
    const auto response = recorded_answer(mapping);
    stub.answers("GET " + widgets + "/collaborators/" + login + "/permission",
                 {response.status, {}, response.body});
    return identify(login);
  };
  EXPECT_EQ(
      role_for("a", "permission-maintain/mappings/3-r_h_m_collaborators_alecharp_permission.json"),
      Role::allowed);
  EXPECT_EQ(role_for("b", "permission-public/mappings/4-r_h_t_collaborators_dude_permission.json"),
            Role::stranger);
  EXPECT_EQ(role_for("c", "permission-public/mappings/7-r_a_g_collaborators_jglick_permission.json")
                .error()
                .kind,
            ErrorKind::needs_operator);
  EXPECT_EQ(throttle_of(recorded_answer("secondary-limit-403/mappings/2-r_h_t_fail.json"), 0),
            1min);
  EXPECT_TRUE(throttle_of(recorded_answer("secondary-limit-429/mappings/2-r_h_t_fail.json"), 0));
  EXPECT_THAT(complaint_in(recorded_answer("pr-already-exists/mappings/4-r_h_g_pulls.json")),
              HasSubstr("already exists"));
}

TEST_F(Calls, PostThroughGhAndClassifyFailures) {
  stub.answers(post_comment, answer(201, {{"id", 5}}));
  EXPECT_EQ(post({"po1", "On {owner} it @file"}), "comment:5");
  EXPECT_EQ(sent(post_comment)["body"], "On {owner} it @file\n\n<!-- superagent:po1 -->");
  EXPECT_THAT(stub.calls.back().request.headers.at("user-agent"), HasSubstr("GitHub CLI"));
  const auto kind_of = [&](const os::HttpResponse& response) {
    stub.answers(post_comment, response);
    return post({"po1", "x"}).error().kind;
  };
  EXPECT_EQ(kind_of({502, {}, "<html>"}), ErrorKind::uncertain);
  EXPECT_EQ(kind_of({201, {}, "{\"id\": "}), ErrorKind::uncertain);
  EXPECT_EQ(kind_of(answer(403, {{"message", "The issue is locked."}})), ErrorKind::permanent);
  EXPECT_EQ(kind_of(answer(401, {{"message", "Bad credentials"}})), ErrorKind::needs_operator);
  EXPECT_EQ(kind_of(answer(403, Json::object(), {{"retry-after", "600"}})), ErrorKind::transient);
  const auto calls = stub.calls.size();
  EXPECT_GT(post({"po1", "x"}).error().retry_after, 1min);
  EXPECT_THAT(stub.calls, SizeIs(calls));
}

TEST_F(Calls, TellALostAnswerFromARequestNeverSent) {
  const auto kind_at = [&](const std::string& address) {
    Options direct = options;
    direct.api_url = "http://" + address;
    Api api{loop, http, direct};
    return await<Reply>(loop,
                        [&](auto done) { api.write("POST", {.url = "/x"}, Json::object(), done); })
        .error()
        .kind;
  };
  std::string address;
  {
    const auto hangs_up = os::Listener::open(loop, "127.0.0.1:0", [](const os::StreamPtr& stream) {
      stream->read([stream](const auto&) { stream->close(); });
    });
    address = "127.0.0.1:" + std::to_string((*hangs_up)->port());
    EXPECT_EQ(kind_at(address), ErrorKind::uncertain);
  }
  EXPECT_EQ(kind_at(address), ErrorKind::transient);
}

TEST_F(Calls, WritesFollowARenamedRepositoryButNotAMovedIssue) {
  stub.answers("POST /repositories/42/issues/1/comments", answer(201, {{"id", 5}}));
  stub.answers("POST /repositories/43/issues/8/comments", answer(201, {{"id", 6}}));
  stub.answers(post_comment,
               {307, {{"location", stub.url() + "/repositories/42/issues/1/comments"}}});
  EXPECT_EQ(post({"po1", "x"}), "comment:5");
  stub.answers(post_comment,
               {307, {{"location", stub.url() + "/repositories/43/issues/8/comments"}}});
  EXPECT_EQ(post({"po1", "x"}).error().kind, ErrorKind::permanent);
}

TEST_F(Calls, KnowTheAddressesOfConfiguredThreadsOnly) {
  start();
  const auto linked = github().channel().thread_at(stub.url() + "/Acme/widgets/pull/7/files#r1");
  EXPECT_THAT(linked, Optional(FieldsAre("github", "acme/widgets#7", "public", "acme/widgets", "",
                                         stub.url() + "/acme/widgets/pull/7")));
  for (const auto* path :
       {"/acme/other/issues/7", "/acme/widgets/issues/new", "/acme/widgets/tree/7"}) {
    EXPECT_FALSE(github().channel().thread_at(stub.url() + path)) << path;
  }
  EXPECT_FALSE(github().channel().thread_at("https://example.com/acme/widgets/issues/7"));
}

TEST_F(Calls, SpaceWritesAndReactFirst) {
  options.write_interval = 100ms;
  const auto react = "POST " + widgets + "/issues/comments/9/reactions";
  stub.answers(post_comment, answer(201, {{"id", 5}}));
  stub.answers(react, answer(201, {{"id", 6}}));
  ASSERT_TRUE(post({"po1", "x"}));
  const auto first = stub.calls.size() - 1;
  github().channel().react(thread, "review:3", [](const Result<>& result) { EXPECT_TRUE(result); });
  ASSERT_TRUE(await<std::string>(loop, [&](auto done) {
    github().channel().post(thread, {"po2", "x"}, done);
    github().channel().react(thread, "comment:9", [](const Result<>&) {});
  }));
  ASSERT_THAT(stub.calls, SizeIs(first + 3));
  EXPECT_EQ(stub.calls[first + 1].line, react);
  EXPECT_GE(stub.calls[first + 1].at - stub.calls[first].at, 100ms);
  EXPECT_EQ(sent(react)["content"], "eyes");
}

TEST_F(Calls, AnswerInAReviewThreadOrElseBesideIt) {
  stub.answers("POST " + widgets + "/pulls/1/comments/8/replies", answer(201, {{"id", 9}}));
  stub.answers(post_comment, answer(201, {{"id", 5}}));
  stub.answers("PATCH " + widgets + "/pulls/comments/9", answer(200, {{"id", 9}}));
  EXPECT_EQ(post({"po1", "x", "8"}), "review_comment:9");
  EXPECT_EQ(post({"po1", "x", "404"}), "comment:5");
  EXPECT_TRUE(call(&Channel::edit, thread, "review_comment:9", Post{"po1", "y"}));
  EXPECT_EQ(sent("PATCH " + widgets + "/pulls/comments/9")["body"], "y\n\n<!-- superagent:po1 -->");
}

TEST_F(Calls, FindOnlyOurOwnPost) {
  const auto find = [&] {
    return *call<std::optional<std::string>>(&Channel::find, thread, Post{"po1"});
  };
  open_issue(1, "maya", "");
  comment(1, "stranger", "<!-- superagent:po1 -->");
  EXPECT_EQ(find(), std::nullopt);
  const Json ours = comment(1, "agent", "On it.\r\n\r\n<!-- superagent:po1 -->");
  for (int i = 0; i < 220; ++i) comment(1, "maya", "chat");
  EXPECT_EQ(find(), "comment:" + ours["id"].dump());
}

TEST_F(Calls, FollowNoLinkOrRedirectToAnotherHost) {
  Stub other{loop};
  open_issue(1, "maya", "");
  stub.handlers["GET " + widgets + "/issues/1/comments"] = [&](const os::ServerRequest& request) {
    if (request.target.contains("&page=2"))
      return os::HttpResponse{302, {{"location", other.url()}}};
    return answer(200, Json::array({user("x")}),
                  {{"link", "<" + other.url() + "/a>; rel=\"next\""}});
  };
  EXPECT_FALSE(call<Brief>(&Channel::brief, Trigger{.thread = thread}));
  EXPECT_THAT(other.calls, IsEmpty());
}

TEST_F(Calls, BriefALongThreadInAFewRequestsWithTheTriggersVersions) {
  start();
  open_pull(1, "stranger", "main")["head"]["repo"] = nullptr;
  settle();
  const Trigger opened = intake.triggers.at(0);
  stop();
  for (int i = 0; i < 1010; ++i) comment(1, "maya", fmt::format("{}", i));
  const Brief brief = call<Brief>(&Channel::brief, opened).value();
  ASSERT_THAT(brief.notes, SizeIs(81));
  EXPECT_THAT(brief.notes[0],
              FieldsAre(opened.item, opened.version, "stranger", Role::stranger, "A fix.", _, _));
  EXPECT_EQ(brief.notes[1].text, "930");
  EXPECT_EQ(brief.notes[30].role, Role::allowed);
  EXPECT_THAT(brief.pull,
              Optional(FieldsAre(1, true, true, "head1", "main", "release/2", _, _, _)));
  EXPECT_THAT(stub.calls_to("GET " + widgets + "/issues/1/comments"), SizeIs(7));
}

TEST_F(Calls, BriefWithImagesOnlyFromAllowedPeopleAndOurOwnServer) {
  Stub other{loop};
  for (const auto* name : {"mine", "theirs"}) {
    stub.answers(fmt::format("GET /attachments/{}", name), {200, {}, "GIF89a"});
  }
  open_issue(1, "stranger", "![](" + stub.url() + "/attachments/theirs)");
  const Json asked =
      comment(1, "maya",
              fmt::format("![]({0}/attachments/lost) ![]({0}/attachments/mine) ![]({1}/a)",
                          stub.url(), other.url()));
  const auto brief = call<Brief>(
      &Channel::brief, Trigger{.thread = thread, .item = "comment:" + asked["id"].dump()});
  EXPECT_THAT(brief->images, ElementsAre(FieldsAre("image/gif", "R0lGODlh")));
  EXPECT_THAT(other.calls, IsEmpty());
  EXPECT_TRUE(
      is_attachment("https://github.com/user-attachments/assets/1", "https://api.github.com"));
  EXPECT_FALSE(is_attachment("https://github.com/acme/x/raw/a.png", "https://api.github.com"));
  EXPECT_FALSE(is_attachment("https://github.com/user-attachments/assets/1", stub.url()));
  EXPECT_TRUE(
      is_attachment("https://a.ghe.com/user-attachments/assets/1", "https://api.a.ghe.com"));
  EXPECT_TRUE(is_attachment("https://media.git.test/user/1/files/2", "https://git.test/api/v3"));
  EXPECT_FALSE(is_attachment("https://git.test/api/v3/repos/a/b", "https://git.test/api/v3"));
  EXPECT_FALSE(
      is_attachment("https://git.test/attachments/../api/v3/user", "https://git.test/api/v3"));
}

TEST_F(Calls, GiveGitTheRepositoryAndAFreshToken) {
  ASSERT_TRUE(call<Checkout>(&Forge::checkout, CheckoutRequest{"acme/widgets"}));
  const ScopedVariable renewed{"GH_ENTERPRISE_TOKEN", "ghp_renewed0123456789"};
  ASSERT_TRUE(call(&Forge::push, "acme/widgets", Admission{"head1", "agent/fix"}));
  EXPECT_THAT(mirrors.remotes.back(), FieldsAre("acme/widgets", stub.url() + "/acme/widgets.git",
                                                "trunk", "ghp_renewed0123456789", "Agent",
                                                StartsWith("7+Agent@users.noreply."), "", false));
  EXPECT_EQ(call(&Forge::push, "acme/other", Admission{"head1", "agent/fix"}).error().kind,
            ErrorKind::permanent);
}

TEST_F(Calls, ProposePastAForksBranchAndAPlanWithoutDrafts) {
  list("/pulls").push_back(open_pull(1, "stranger"));
  list("/pulls")[0]["head"]["repo"]["id"] = 99;
  stub.handlers[post_pull] = [&](const os::ServerRequest& request) {
    if (!flag_at(parse_json(request.body), "draft")) return answer(201, open_pull(2, "agent"));
    return answer(422, {{"message", "Draft pull requests are not supported in this repository."}});
  };
  const auto pull = call<Pull>(&Forge::propose, text);
  EXPECT_EQ(pull->thread.key, "acme/widgets#2");
  EXPECT_FALSE(pull->draft);
  EXPECT_EQ(sent(post_pull), Json({{"title", "Fix"},
                                   {"body", describe("For @\u200Bacme/core", "")},
                                   {"head", "agent/fix"},
                                   {"base", "release/2"}}));
  EXPECT_EQ(sent("POST " + widgets + "/issues/2/assignees")["assignees"][0], "maya");
}

TEST_F(Calls, ProposeUpdatesThePullRequestThatTurnsOutToExist) {
  stub.handlers[post_pull] = [&](const os::ServerRequest&) {
    list("/pulls").push_back(open_pull(2, "agent"));
    return answer(
        422, {{"errors",
               Json::array({{{"message", "A pull request already exists for acme:agent/fix."}}})}});
  };
  stub.answers("PATCH " + widgets + "/pulls/2", answer(200, Json::object()));
  stub.answers("POST /graphql", answer(200, {{"data", Json::object()}}));
  EXPECT_EQ(call<Pull>(&Forge::propose, text)->number, 2);
  EXPECT_EQ(sent("PATCH " + widgets + "/pulls/2")["title"], "Fix");
  EXPECT_THAT(sent("POST /graphql").dump(),
              AllOf(HasSubstr("convertPullRequestToDraft"), HasSubstr("PR_1")));

  list("/pulls/2")["draft"] = true;
  stub.answers("POST /graphql",
               answer(200, {{"errors", Json::array({{{"message", "Not yours."}}})}}));
  EXPECT_THAT(call(&Forge::mark_ready, "acme/widgets", 2).error().cause, HasSubstr("Not yours."));
}

TEST_F(Calls, ProposeTellsWhatPeopleChangedAndWritesNoneOfIt) {
  Json& pull = list("/pulls").emplace_back(open_pull(1, "agent"));
  pull.update({{"title", "Hers"}, {"draft", false}, {"body", describe("Old", "").insert(1, "!")}});
  for (const char* event : {"renamed", "ready_for_review", "unassigned"}) {
    list("/issues/1/events").push_back({{"event", event}, {"actor", user("maya")}});
  }
  for (int i = 0; i < 150; ++i) list("/issues/1/events").push_back({{"event", "labeled"}});
  const auto result = call<Pull>(&Forge::propose, text).value();
  EXPECT_FALSE(result.draft);
  EXPECT_THAT(result.edits, AllOf(HasSubstr("stays: Hers"), HasSubstr("ready for review"),
                                  HasSubstr("was not used"), EndsWith("O!ld")));
  EXPECT_THAT(stub.calls, Each(Field(&Stub::Call::line, StartsWith("GET "))));
}

TEST_F(Calls, ProposeTellsOfNoEditsIfNobodyMadeAnyAndOfADraftThatWasRefused) {
  list("/pulls").emplace_back(open_pull(1, "agent"))["body"] = describe("Old", "Old footer");
  list("/issues/1/events").push_back({{"event", "renamed"}, {"actor", user("agent")}});
  stub.answers("PATCH " + widgets + "/pulls/1", answer(200, Json::object()));
  stub.answers("POST /graphql", answer(200, {{"errors", Json::array({{{"message", "No."}}})}}));
  PullText again = text;
  again.footer = "New footer";
  EXPECT_THAT(call<Pull>(&Forge::propose, again).value(), FieldsAre(1, _, false, ""));
  EXPECT_EQ(sent("PATCH " + widgets + "/pulls/1"),
            Json({{"title", "Fix"}, {"body", describe(text.body, "New footer")}}));
}

TEST_F(Calls, BriefNamesOnlyOurOwnAnswerToThatRequestHoweverMuchFollows) {
  const auto answer_to = [&](const std::string& key) {
    return call<Brief>(&Channel::brief, Trigger{.key = key, .thread = thread})->answer;
  };
  open_issue(1, "maya", "");
  comment(1, "stranger", publishable("Done.", "po1", std::vector<std::string>{"forged"}));
  comment(1, "agent", publishable("Done.", "po2", std::vector<std::string>{"first", "second"}));
  for (Json& one : list("/issues/1/comments"))
    one["html_url"] = "by " + one["user"]["login"].dump();
  EXPECT_EQ(answer_to("first"), "by \"agent\"");
  EXPECT_EQ(answer_to("third") + answer_to("forged"), "");
  EXPECT_THAT(stub.calls_to("GET " + widgets + "/issues/1/comments"), SizeIs(3));
  for (int i = 0; i < 200; ++i) comment(1, "maya", "chat");
  EXPECT_EQ(answer_to("second"), "by \"agent\"");
}

TEST_F(Calls, ReviewThoughAnotherBearsTheSameMarker) {
  const auto submit = "POST " + widgets + "/pulls/1/reviews";
  open_pull(1, "mona");
  review(1, "agent", "COMMENTED", publishable("From before a restore.", "rv1"));
  stub.answers(submit, answer(200, Json::object()));
  EXPECT_TRUE(call(&Forge::review, Review{"acme/widgets", 1, "head1", "rv1", "New."}));
  EXPECT_THAT(stub.calls_to(submit), SizeIs(1));
}

TEST_F(Calls, ProposeLeavesAnotherPersonsWordsAlone) {
  list("/pulls").push_back(open_pull(1, "maya"));
  EXPECT_EQ(call<Pull>(&Forge::propose, text)->number, 1);
  EXPECT_THAT(stub.calls, Each(Field(&Stub::Call::line, StartsWith("GET "))));
}

TEST_F(Calls, ProposeAgainTakesTheClosedOneOfAnEarlierTryButNoOlderOne) {
  stub.answers(post_pull, answer(201, open_pull(2, "agent")));
  Json& closed = list("/pulls").emplace_back(open_pull(1, "agent"));
  closed["state"] = "closed";
  stub.now += 1h;
  PullText again = text;
  again.tried_since = system_now() - 2h;
  EXPECT_EQ(call<Pull>(&Forge::propose, again)->number, 1);
  EXPECT_THAT(stub.calls, Each(Field(&Stub::Call::line, StartsWith("GET "))));
  again.tried_since = system_now();
  EXPECT_EQ(call<Pull>(&Forge::propose, again)->number, 2);
}

TEST_F(Calls, ReviewALargeDiffReadingNoMoreOfItThanNeeded) {
  const auto files = "GET " + widgets + "/pulls/1/files";
  open_pull(1, "mona")["changed_files"] = 10'000;
  for (int i = 0; i < 300; ++i) {
    list("/pulls/1/files").push_back({{"filename", std::to_string(i)}, {"patch", "@@ -1 +1 @@"}});
  }
  stub.answers("POST " + widgets + "/pulls/1/reviews", answer(200, Json::object()));
  const auto comment_on = [&](const char* path, int line) {
    return call(&Forge::review, Review{"acme/widgets", 1, "head1", "rv1", "", {{path, line, "?"}}});
  };
  EXPECT_FALSE(comment_on("150", 2));
  EXPECT_THAT(stub.calls_to(files), SizeIs(2));
  EXPECT_TRUE(comment_on("beyond the list", 1));
  list("/pulls/1")["changed_files"] = 300;
  EXPECT_THAT(comment_on("beyond the list", 1).error().cause, HasSubstr("no changed file"));
}

TEST_F(Calls, ReviewOnceAndOnlyInsideTheDiff) {
  const auto submit = "POST " + widgets + "/pulls/1/reviews";
  open_pull(1, "mona");
  list("/pulls/1/files").push_back({{"filename", "a.py"}, {"patch", "@@ -1,2 +1,3 @@"}});
  stub.handlers[submit] = [&](const os::ServerRequest& request) {
    return answer(200, review(1, "agent", "COMMENTED", parse_json(request.body)["body"]));
  };
  Review mine{"acme/widgets", 1, "head1", "rv1", "Looks sound.", {{"a.py", 9, "Why?"}}};
  EXPECT_THAT(call(&Forge::review, mine).error().cause, HasSubstr("1-3"));
  mine.comments[0].line = 2;
  EXPECT_TRUE(call(&Forge::review, mine));
  EXPECT_TRUE(call(&Forge::review, mine));
  EXPECT_THAT(stub.calls_to(submit), SizeIs(1));
  EXPECT_EQ(sent(submit)["event"], "COMMENT");
}

TEST_F(Calls, RerunEachRunOnceAndMergeOnlyASmallGreenApprovedHead) {
  const auto rerun = "POST " + widgets + "/actions/runs/9/rerun-failed-jobs";
  const auto put = "PUT " + widgets + "/pulls/1/merge";
  const auto merge = [&](const char* commit, int max_lines) {
    const auto result = call(&Forge::merge, "acme/widgets", 1, commit, commit, max_lines);
    return result ? "merged" : result.error().cause;
  };
  stub.answers(rerun, {201});
  stub.answers(put, answer(200, {{"merged", true}}));
  stub.documents[widgets]["allow_merge_commit"] = false;
  open_pull(1, "agent").update({{"additions", 6}, {"deletions", 4}});
  EXPECT_THAT(merge("head1", 10), HasSubstr("No check"));
  for (const auto* name : {"a", "b"}) set_run("head1", name, "failure");
  EXPECT_TRUE(call(&Forge::rerun_failed_checks, "acme/widgets", "head1"));
  EXPECT_THAT(stub.calls_to(rerun), SizeIs(1));
  EXPECT_THAT(merge("head1", 10), HasSubstr("not green"));
  for (const auto* name : {"a", "b"}) set_run("head1", name, "success");
  EXPECT_THAT(merge("head0", 10), HasSubstr("moved"));
  EXPECT_THAT(merge("head1", 9), HasSubstr("10 lines"));
  review(1, "maya", "APPROVED", "")["state"] = "DISMISSED";
  review(1, "stranger", "APPROVED", "");
  EXPECT_THAT(merge("head1", 10), HasSubstr("No approval"));
  review(1, "maya", "CHANGES_REQUESTED", "Not yet.");
  EXPECT_THAT(merge("head1", 10), HasSubstr("maya has requested changes"));
  review(1, "maya", "APPROVED", "");
  review(1, "stranger", "CHANGES_REQUESTED", "No.");
  EXPECT_THAT(stub.calls_to(put), IsEmpty());
  EXPECT_EQ(merge("head1", 10), "merged");
  EXPECT_EQ(sent(put), Json({{"merge_method", "squash"}, {"sha", "head1"}}));

  stub.answers(put, answer(405, {{"message", "Changes must be made through the merge queue"}}));
  const Json pending{{"status", "pending"}, {"details", {{"uuid", "u"}}}};
  stub.answers(put + "-async", answer(409, pending));
  EXPECT_EQ(call(&Forge::merge, "acme/widgets", 1, "head1", "head1", 10).error().kind,
            ErrorKind::transient);
  stub.answers(put + "-async", answer(400, {{"details", {{"message", "It is closed."}}}}));
  EXPECT_THAT(merge("head1", 10), HasSubstr("merge queue: It is closed."));
  stub.answers(put + "-async", answer(202, pending));
  stub.documents[widgets + "/pulls/1/merge-async/u"] = {{"status", "failed"},
                                                        {"details", {{"message", "It is full."}}}};
  EXPECT_THAT(merge("head1", 10), HasSubstr("merge queue: It is full."));

  stub.documents[widgets + "/pulls/1"]["mergeable_state"] = "behind";
  stub.answers(put, answer(405, {{"message", "Required status check \"a\" is expected."}}));
  EXPECT_TRUE(call(&Forge::merge, "acme/widgets", 1, "head1", "head1", 10));
  stub.documents[widgets + "/pulls/1"]["user"] = user("mona");
  EXPECT_THAT(merge("head1", 10), HasSubstr("up to date with its base"));
}

TEST_F(Calls, AnUpdateCountsOnlyIfGitHubMadeItOfThatHeadForTheAgent) {
  const auto put = "PUT " + widgets + "/pulls/1/update-branch";
  const auto update = [&]() -> std::string {
    const auto head = call<std::string>(&Tracker::update_branch, "acme/widgets", 1, "head1");
    if (head) return *head;
    return head.error().kind == ErrorKind::transient ? "later" : head.error().cause;
  };
  Json& pull = open_pull(1, "agent");
  pull["mergeable_state"] = "unknown";
  EXPECT_EQ(update(), "later");
  pull["mergeable_state"] = "behind";
  for (const auto& [said, outcome] : std::map<std::string, std::string>{
           {"There are no new commits on the base branch.", "later"},
           {"merge conflict between base and head", ""},
           {"protected branch", "GitHub refused: protected branch"}}) {
    stub.answers(put, answer(422, {{"message", said}}));
    EXPECT_EQ(update(), outcome);
  }

  pull["head"]["sha"] = "head2";
  const Json made{{"parents", {{{"sha", "head1"}}, {{"sha", "base2"}}}},
                  {"author", user("agent")},
                  {"committer", user("web-flow")},
                  {"commit", {{"verification", {{"verified", true}}}}}};
  Json& commit = stub.documents[widgets + "/commits/head2"] = made;
  EXPECT_EQ(update(), "head2");
  for (const auto& [place, value] :
       std::map<std::string, Json>{{"/parents/0/sha", "other"},
                                   {"/author/login", "maya"},
                                   {"/committer/login", "maya"},
                                   {"/commit/verification/verified", false}}) {
    commit = made;
    commit[Json::json_pointer{place}] = value;
    EXPECT_EQ(update(), "") << place;
  }
}

TEST_F(Calls, AnAppWritesWithItsInstallationsTokenAndRenewsIt) {
  const auto key = await<os::Exit>(loop, [&](auto done) {
    os::run(loop, {{"openssl", "genrsa", "-traditional", "2048"}}, {}, done);
  });
  options.app = App{12, "not a key"};
  EXPECT_THAT(diagnosis(), HasSubstr("app_key_file"));
  stop();
  options.app->private_key = key->output;
  stub.documents["/app"] = {{"slug", "helper"}};
  stub.documents[widgets + "/installation"] = {{"id", 77}};
  int issued = 0;
  stub.handlers["POST /app/installations/77/access_tokens"] =
      [&](const os::ServerRequest& request) {
        EXPECT_THAT(request.headers.at("authorization"), StartsWith("Bearer eyJ"));
        return answer(201, {{"token", fmt::format("ghs_installation{}", ++issued)}});
      };
  stub.handlers[post_comment] = [](const os::ServerRequest& request) {
    return answer(request.headers.at("authorization").ends_with("ghs_installation2") ? 201 : 401,
                  {{"id", 5}});
  };
  EXPECT_EQ(post({"po1", "x"}), "comment:5");
  start();
  open_issue(1, "maya", "@helper go");
  comment(1, "helper[bot]", "On it.");
  settle();
  EXPECT_THAT(intake.triggers, UnorderedElementsAre(Field(&Trigger::addressee, Addressee::agent),
                                                    Field(&Trigger::role, Role::self)));
}

TEST_F(Calls, DiagnoseNamesMissingFeaturesAndPermissionsAndMakesNothing) {
  options.repositories.emplace_back("acme/gone");
  open_issue(1, "maya", "");
  stub.documents[widgets + "/commits/trunk/status"] = Json::object();
  stub.documents[widgets + "/actions/runs"] = Json::object();
  stub.answers("POST " + widgets + "/git/refs", answer(422, {{"message", "Invalid request."}}));
  stub.answers("POST " + widgets + "/issues",
               answer(403, {{"message", "Resource not accessible"}}));
  stub.answers(post_pull, answer(422, {{"message", "Invalid request."}}));
  EXPECT_THAT(diagnosis(),
              AllOf(HasSubstr("permissions: FAULT The agent may not write Issues."),
                    HasSubstr("acme/widgets: public, default branch trunk"),
                    HasSubstr("off: check runs (no such endpoint); requests by assignment"),
                    HasSubstr("acme/gone: FAULT")));
  for (const auto& call : stub.calls) {
    if (call.line.starts_with("GET ")) continue;
    EXPECT_EQ(call.request.body, "{}") << call.line;
  }
}

}  // namespace
}  // namespace superagent::github::test
