#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "diff.hpp"
#include "log_excerpt.hpp"
#include "markdown.hpp"
#include "poll_budget.hpp"
#include "responses.hpp"
#include "superagent/base/text.hpp"
#include "support/property.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

using namespace ::testing;

TEST(Mentions, AreFoundAsGitHubFindsThem) {
  for (const auto* text :
       {"@Agent, fix it", "(@agent)", "请@agent 修复", "@agent修复", "**@agent** go", "Ask @agent.",
        "\uFEFF@agent go", "> old\r\n\r\n@agent go", "<!-- note --> @agent go", "- [ ] @agent",
        "@mona and @agent", "@agent[bot] go", "1 < 2, @agent"}) {
    EXPECT_EQ(addressee_of(text, "agent"), Addressee::agent) << text;
  }
  for (const auto* text :
       {"`@agent`", "```\n@agent\n```", "```\r\n@agent", "> @agent go", "<!-- @agent -->",
        "<!--\n> x\n\n@agent\n-->", "    @agent", "<code>@agent</code>",
        "https://example.com/@agent", "[@agent](https://example.com)"}) {
    EXPECT_EQ(addressee_of(text, "agent"), Addressee::quoted) << text;
  }
  for (const auto* text : {"ops@agent.dev", "> @mona go", ""}) {
    EXPECT_EQ(addressee_of(text, "agent"), Addressee::nobody) << text;
  }
  for (const auto* text :
       {"@agent-two go", "@agent/reviewers", "@agent_x", "@agent.dev", "@mona?"}) {
    EXPECT_EQ(addressee_of(text, "agent"), Addressee::others) << text;
  }
}

TEST(Mentions, LeaveTheWordsOfAShortText) {
  for (const auto* text : {"@agent stop", "@Agent, stop\r\n", "**@agent** stop", "stop, @agent",
                           "@agent[bot]: stop", "\uFEFF@agent stop"}) {
    EXPECT_EQ(words_to(text, "agent"), "stop") << text;
  }
  EXPECT_EQ(words_to("_@agent_ stop", "agent"), "_ _ stop");
  EXPECT_EQ(words_to("@agent stop `cron`", "agent"), "stop `cron`");
  EXPECT_EQ(words_to("@agent " + std::string(300, 'x'), "agent"), "");
}

TEST(Publishable, EndsInOurMarkerAlone) {
  EXPECT_EQ(publishable("Done. <!-- superagent:po1 -->", "po2"),
            "Done.\n\n<!-- superagent:po2 -->");
  EXPECT_FALSE(
      has_marker(publishable("<!-- super<!-- superagent:x -->agent:po1 -->", "po2"), "po1"));
  EXPECT_FALSE(has_marker(publishable("", "po12"), "po1"));
  EXPECT_EQ(publishable("~~~~c\nx", "m"), "~~~~c\nx\n~~~~\n\n<!-- superagent:m -->");
  EXPECT_EQ(publishable("```\nx\n```"), "```\nx\n```");
}

TEST(Publishable, IsShortenedByCharacters) {
  std::string wide;
  for (int i = 0; i < 60'000; ++i) wide += "修";
  EXPECT_EQ(publishable(wide), wide);
  const auto body = publishable("```\n" + std::string(200'000, 'x'), "m");
  EXPECT_THAT(body.size(), AllOf(Le(max_body_characters), Gt(60'000U)));
  EXPECT_THAT(
      body,
      EndsWith("x\n```\n\n*[… shortened: the rest was cut to fit]*\n\n<!-- superagent:m -->"));
}

TEST(Publishable, PingsNoTeamAndNoCrowd) {
  const std::string fine = "@maya and @mona: `npm i @types/node`";
  EXPECT_EQ(publishable(fine), fine);
  EXPECT_EQ(publishable("@maya\n> @Acme/core"), "@maya\n> @\u200BAcme/core");
  for (const auto* text :
       {"@a @b @c @d @e @f", "&#64;acme/core", "@acme\\/core", "@&#97;cme/core"}) {
    EXPECT_EQ(addressee_of(publishable(text), "agent"), Addressee::nobody) << text;
  }
  EXPECT_THAT(publishable("<div>&#64;acme/core</div>"), Not(HasSubstr("&#64;")));
}

TEST(Mentions, AreFoundBesideMarkupThatIsPastItsLimits) {
  for (const std::string piece : {"www._", "<?", "![[]()", "> ", "- ", "a@", "[a]: b\n"}) {
    std::string text;
    while (text.size() < 60'000) text += piece;
    EXPECT_EQ(addressee_of(text + "\n\n@agent go", "agent"), Addressee::agent) << piece;
    EXPECT_NE(addressee_of("```\n" + text + "\n@agent go", "agent"), Addressee::agent) << piece;
    EXPECT_THAT(publishable(text.substr(0, 20'000) + "\n\n@acme/core"),
                EndsWith("@\u200Bacme/core"));
  }
}

TEST(Publishable, FitsEvenIfEveryCharacterMustBeBroken) {
  std::string text;
  while (text.size() < max_body_characters) text += "&#64;a/b @a/b ";
  EXPECT_TRUE(fits(publishable(text, "m", std::vector<std::string>(50, "key"))));
}

PROPERTY(Publishable, HoldsForAnyMarkdown, ()) {
  const auto piece =
      rc::gen::element<std::string>("`", "```", "\n", "\n\n", " ", "> ", "*", "\\", "\xff",
                                    "@acme/core", "<!-- superagent:", "old", " -->", "<");
  const auto text = join(*rc::gen::container<std::vector<std::string>>(piece), "");
  const auto body = publishable(text, "new");
  RC_ASSERT(body == valid_utf8(body));
  RC_ASSERT(body.find("<!-- superagent:") == body.size() - 23);
  RC_ASSERT(addressee_of(body, "acme/core") != Addressee::agent);
}

TEST(Images, AreFoundInMarkdownAndHtml) {
  EXPECT_THAT(
      image_urls("![a](https://h/a?x=1&y=2) `![](no)` <img width=\"9\" src=\"https://h/b\">"),
      ElementsAre("https://h/a?x=1&y=2", "https://h/b"));
}

TEST(Diff, NamesWhatIsOutsideAndWhatIsInside) {
  const auto lines =
      lines_in("@@ -1,2 +1,3 @@ f(a +1)\n a\n+@@ -1 +90 @@\n@@ -9 +10 @@\n@@ -20,2 +21,0 @@");
  EXPECT_THAT(lines, ElementsAre(LineRange{1, 3}, LineRange{10, 10}));
  const DiffLines diff{{"a.py", lines}, {"huge.json", std::nullopt}};
  EXPECT_TRUE(check_lines({{"a.py", 3}, {"a.py", 10}, {"huge.json", 7}}, diff));
  EXPECT_THAT(check_lines({{"a.py", 4}, {"b.py", 1}}, diff).error().cause,
              AllOf(HasSubstr("a.py:4"), HasSubstr("1-3, 10-10"), HasSubstr("b.py:1"),
                    HasSubstr("huge.json")));
}

TEST(Logs, KeepTheFirstFailureAndTheLeadUpToTheError) {
  LogExcerpt excerpt{2000};
  const auto say = [&](const std::string& line, int times = 1) {
    while (times-- > 0) excerpt.add("2021-04-05T15:42:49.0017341Z " + line + "\r\n");
  };
  say("compiling", 2000);
  say("\x1b[31ma.c:3: error: no such name\x1b[0m");
  say("still compiling", 2000);
  say("make: *** stopped");
  say("##[error]Process completed with exit code 2.");
  say("cleaning up", 2000);
  EXPECT_THAT(
      excerpt.finish(),
      AllOf(StartsWith("a.c:3: error: no such name\n[…]\nstill compiling\n"), SizeIs(Le(2000U)),
            EndsWith("make: *** stopped\n##[error]Process completed with exit code 2.\n")));
}

TEST(Logs, KeepWhatAnEarlyFailureExpected) {
  LogExcerpt excerpt{2000};
  excerpt.add("not ok 1 dots\n  ---\n    expected: 1\n    actual: 2\n");
  for (int n = 0; n < 500; ++n) excerpt.add("# a heading\nok 2 fine\n");
  for (int n = 0; n < 500; ++n) excerpt.add("a table of coverage\n");
  EXPECT_THAT(excerpt.finish(),
              StartsWith("not ok 1 dots\n  ---\n    expected: 1\n    actual: 2\n[…]"));
}

TEST(Logs, LeaveOutTimesAndWhatPassed) {
  LogExcerpt excerpt{2000};
  excerpt.add("\uFEFF");
  for (const std::string line : {"Current runner version: '2.277.1'",
                                 "##[group]Run pip install .",
                                 "##[endgroup]",
                                 "Collecting six",
                                 "##[group]Run make lint",
                                 "Lint Task: rule number XYZ is broken",
                                 "##[error]Exit code 1.",
                                 "##[group]Run make docs",
                                 "Done.",
                                 "##[group]Run make test",
                                 "##[endgroup]",
                                 "test_a (t.T.test_a) ... ok",
                                 "t.py::test_b PASSED [ 50%]",
                                 "  ✓ adds",
                                 "--- PASS: TestC (0.00s)",
                                 "[ RUN      ] Pages.Crash",
                                 "2021-04-05T15:42:49Z Segfault",
                                 "not ok 7 - pages",
                                 "##[error]Exit code 2.",
                                 "Post job cleanup."}) {
    excerpt.add("2021-04-05T15:42:49.0017341Z " + line + "\n");
  }
  EXPECT_EQ(excerpt.finish(),
            "[…]\n##[group]Run make lint\nLint Task: rule number XYZ is broken\n"
            "##[error]Exit code 1.\n[…]\n##[group]Run make test\n[… 4 lines of passing tests …]\n"
            "[ RUN      ] Pages.Crash\nSegfault\nnot ok 7 - pages\n##[error]Exit code 2.\n");
}

PROPERTY(Logs, AreBoundedAndDoNotDependOnPieces, (const std::vector<std::string>& pieces)) {
  LogExcerpt in_pieces{300};
  LogExcerpt at_once{300};
  for (const auto& piece : pieces) in_pieces.add(piece);
  at_once.add(join(pieces, ""));
  const auto text = at_once.finish();
  RC_ASSERT(text == in_pieces.finish());
  RC_ASSERT(text.size() <= 300U && text == valid_utf8(text));
}

TEST(Urls, CompareOriginsAndNameHosts) {
  EXPECT_TRUE(same_origin("https://API.github.com:443/a", "https://api.github.com"));
  for (const auto* other : {"http://api.github.com", "https://api.github.com.example.com", "/a", "",
                            "https://api.github.com@example.com", "https://api.github.com:444"}) {
    EXPECT_FALSE(same_origin(other, "https://api.github.com")) << other;
  }
  EXPECT_EQ(web_host("https://api.github.com"), "github.com");
  EXPECT_EQ(web_host("https://api.acme.ghe.com"), "acme.ghe.com");
  EXPECT_EQ(web_host("https://git.example:8443/api/v3"), "git.example:8443");
  EXPECT_EQ(link_to(R"(<a?x=1,2>; rel="prev", <b>; rel="next")", "prev"), "a?x=1,2");
  EXPECT_EQ(link_to(R"(rel="next")", "next"), "");
  EXPECT_EQ(with_page("a?page=1&per_page=9", 2), "a?per_page=9&page=2");
}

os::HttpResponse refusal(int status, const std::string& message, os::Headers headers = {}) {
  return {status, std::move(headers), fmt::format(R"({{"message": "{}"}})", message)};
}

TEST(Failures, HaveTheRightKind) {
  const auto kind = [](const char* method, int status, const char* message = "") {
    return error_of(method, "https://h/x", refusal(status, message)).kind;
  };
  EXPECT_EQ(kind("GET", 502), ErrorKind::transient);
  EXPECT_EQ(kind("POST", 502), ErrorKind::uncertain);
  EXPECT_EQ(kind("POST", 401), ErrorKind::needs_operator);
  EXPECT_EQ(kind("POST", 403, "Resource not accessible by integration"), ErrorKind::needs_operator);
  EXPECT_EQ(kind("POST", 403, "Unable to create comment because issue is locked."),
            ErrorKind::permanent);
  EXPECT_EQ(kind("POST", 410), ErrorKind::permanent);
  EXPECT_EQ(kind("POST", 429), ErrorKind::transient);
  EXPECT_EQ(response_printed_by_gh({.code = 4}).error().kind, ErrorKind::needs_operator);
  EXPECT_EQ(response_printed_by_gh({.timed_out = true}).error().kind, ErrorKind::uncertain);
}

TEST(Failures, SayHowLongToWait) {
  EXPECT_EQ(throttle_of(refusal(403, "", {{"retry-after", "7"}}), 0), 7s);
  EXPECT_EQ(throttle_of(refusal(403, "",
                                {{"x-ratelimit-remaining", "0"},
                                 {"x-ratelimit-reset", "90"},
                                 {"date", "Thu, 01 Jan 1970 00:01:00 GMT"}}),
                        0),
            30s);
  EXPECT_EQ(throttle_of(refusal(403, "You have exceeded a secondary rate limit."), 2), 4min);
  EXPECT_EQ(throttle_of(refusal(403, "Must have push access."), 0), std::nullopt);
}

TEST(PollState, NeverBacksOffForAHandful) {
  const Time now{1000h};
  const std::vector<PollState> poll_states(10, {.is_repository = true, .polled_at = now - 5s});
  EXPECT_THAT(choose_due_polls(poll_states, now, 5s),
              AllOf(SizeIs(10), Each(Field(&DuePoll::quiet, false))));
}

TEST(PollState, GivesEachAFirstPollThoughAllAreActive) {
  const Time start{1000h};
  std::vector<PollState> poll_states(
      200, {.is_repository = true, .active_at = start, .added_at = start});
  for (Time now = start; now < start + 14 * 5s; now += 5s) {
    for (const DuePoll& turn : choose_due_polls(poll_states, now, 5s))
      poll_states[turn.index].polled_at = now;
  }
  EXPECT_THAT(poll_states, Each(Field(&PollState::polled_at, Optional(_))));
}

TEST(PollState, ServesALargeOrganisationInsideTheLimits) {
  const Time start{1000h};
  std::vector<PollState> poll_states(1200);
  for (std::size_t i = 0; i < 200; ++i) poll_states[i].is_repository = true;
  for (Time now = start; now < start + 45min; now += 5s) {
    poll_states[7].active_at = poll_states[700].active_at = now;
    const auto turns = choose_due_polls(poll_states, now, 5s);
    ASSERT_LE(turns.size() * 4 * 12, 900U) << "requests a minute";
    for (const DuePoll& turn : turns) poll_states[turn.index].polled_at = now;
    ASSERT_EQ(poll_states[7].polled_at, now);
    ASSERT_EQ(poll_states[700].polled_at, now);
    ASSERT_TRUE(std::ranges::all_of(poll_states, [&](const PollState& poll_state) {
      return now - poll_state.polled_at.value_or(start) < 15min;
    }));
  }
}

}  // namespace
}  // namespace superagent::github
