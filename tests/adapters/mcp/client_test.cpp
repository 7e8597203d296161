// The client against the fake server of tests/kit, and against programs that are no servers at all.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>

#include "superagent/adapters/mcp/mcp.hpp"
#include "superagent/base/json.hpp"
#include "support/network.hpp"

namespace superagent::mcp {
namespace {

using namespace superagent::testing;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

const ToolUser widgets{"acme/widgets"};

class Mcp : public ::testing::Test {
 protected:
  std::vector<std::string> fake(const std::string& era) const {
    return {"/usr/bin/python3",
            "-IS",
            std::filesystem::absolute("tests/kit/tool_server.py"),
            "--log",
            root / "log",
            "--era",
            era};
  }

  ServerOptions& over_stdio(const std::string& era = "current") {
    return options.servers["docs"] = {.command = fake(era), .start_timeout = patience};
  }

  ServerOptions& over_http(const std::string& era = "current") {
    auto command = fake(era);
    command.insert(command.end(), {"--http", "--token", "sesame-123"});
    endpoint = os::Child::start(loop, {command}, {}).value();
    const std::string url{trim(read_until(loop, *endpoint->stdio(), "\n"))};
    return options.servers["docs"] = {.url = url, .token = "sesame-123", .start_timeout = patience};
  }

  void launch() {
    client = make_client(loop, http, options);
    client->start([this](const std::string& server, const std::optional<Error>& problem) {
      problems[server] = problem ? problem->message() : "";
    });
  }

  void start() {
    launch();
    const auto resumed = std::make_shared<bool>();
    if (client->await_lists(widgets, [resumed] { *resumed = true; }))
      run_until(loop, [&] { return *resumed; });
  }

  // Empty until the call has ended.
  std::shared_ptr<std::string> begin(const std::string& tool,
                                     const Json& arguments = Json::object(),
                                     const ToolUser& user = widgets) {
    auto text = std::make_shared<std::string>();
    client->call({EffectId{++calls}, user, "docs__" + tool, dump_json(arguments), 10'000},
                 [text](const Result<ToolReply>& reply) {
                   *text = reply ? reply->text : "failed: " + reply.error().message();
                 });
    return text;
  }

  std::string end(const std::shared_ptr<std::string>& text) {
    run_until(loop, [&] { return !text->empty(); });
    return *text;
  }

  std::string call(const std::string& tool, const Json& arguments = Json::object(),
                   const ToolUser& user = widgets) {
    return end(begin(tool, arguments, user));
  }

  std::vector<std::string> names(const ToolUser& user = widgets) const {
    std::vector<std::string> all;
    for (const ToolSpec& spec : client->offered(user)) all.push_back(spec.name);
    return all;
  }

  std::string diagnosis() {
    client = make_client(loop, http, options);
    const auto found = await<std::string>(loop, [&](auto done) { client->diagnose("docs", done); });
    return found ? *found : "failed: " + found.error().message();
  }

  std::ptrdiff_t logged(std::string_view words) const {
    return std::ranges::count_if(split(read_file(root / "log"), '\n'),
                                 [&](const std::string& line) { return line.contains(words); });
  }

  void await_log(std::string_view words, int times = 1) {
    run_until(loop, [&] { return logged(words) >= times; });
  }

  void await_exit(const std::string& pid) {
    run_until(loop, [&] { return ::kill(std::stoi(pid), 0) != 0; });
  }

  TemporaryDirectory root;
  os::Loop loop;
  os::HttpClient http{loop};
  Options options{.directory = root / "lists", .first_wait = patience};
  std::unique_ptr<os::Child> endpoint;
  std::map<std::string, std::string> problems;
  std::unique_ptr<Client> client;
  std::int64_t calls = 0;
};

// The transport, and the server's era.
class Each : public Mcp, public ::testing::WithParamInterface<std::pair<std::string, std::string>> {
 protected:
  bool is_http() const { return GetParam().first == "http"; }
  bool is_current() const { return GetParam().second == "current"; }
  ServerOptions& server() {
    return is_http() ? over_http(GetParam().second) : over_stdio(GetParam().second);
  }
};

INSTANTIATE_TEST_SUITE_P(Mcp, Each,
                         ::testing::Values(std::pair{"stdio", "current"},
                                           std::pair{"stdio", "legacy"},
                                           std::pair{"http", "current"},
                                           std::pair{"http", "legacy"}));

TEST_P(Each, ListsEveryPageAndCalls) {
  server();
  start();
  EXPECT_THAT(names(), AllOf(Contains("docs__pages_find"), Contains("docs__nonsense")));
  EXPECT_EQ(call("pages_find", {{"text", "闰年"}, {"region", " Zürich\r\nHost: x"}}),
            "Found: 闰年");
  EXPECT_EQ(call("fail"), "error: No such page.");
  EXPECT_EQ(call("nonsense"),
            "failed: the tool server `docs` gave no result. Its answer has no `content`.");
  if (is_current()) {
    EXPECT_EQ(call("resume"), "Resumed at half");
    EXPECT_THAT(call("ask"), HasSubstr("asks for more input"));
  } else {
    EXPECT_EQ(call("ping"), "Ponged.");
  }
  EXPECT_EQ(problems.at("docs"), "");
  EXPECT_THAT(client->under_way(), IsEmpty());
}

TEST_P(Each, ACancelledCallIsCancelledAtTheServer) {
  server();
  start();
  const auto hung = begin("hang");
  await_log("tools/call");
  EXPECT_THAT(client->under_way(), ElementsAre(EffectId{1}));
  client->cancel(EffectId{1});
  await_log(is_http() && is_current() ? "hung_up" : "notifications/cancelled");
  EXPECT_EQ(call("pages_find", {{"text", "more"}}), "Found: more");
  EXPECT_EQ(*hung, "");
}

TEST_P(Each, AFloodFailsItsCallOnly) {
  server();
  start();
  EXPECT_THAT(call("flood"), AllOf(HasSubstr("over 8388608 bytes"), HasSubstr("may or may not")));
  EXPECT_THAT(problems.at("docs"), HasSubstr("over 8388608 bytes"));
  EXPECT_EQ(call("pages_find", {{"text", "more"}}), "Found: more");
  EXPECT_EQ(problems.at("docs"), "");
}

TEST_P(Each, AHungCallTimesOutAndTheNextGetsANewConnection) {
  server().timeout = 200ms;
  start();
  EXPECT_THAT(call("hang"), HasSubstr("`docs` failed. It did not answer `docs__hang` within"));
  EXPECT_THAT(problems.at("docs"), HasSubstr("did not answer"));
  call("hang");
  EXPECT_EQ(logged("server/discover"), 3);
}

TEST_F(Mcp, OlderServersMayMeetTheFirstMessageWithSilenceOrAnExit) {
  for (const char* era : {"silent", "fragile"}) {
    over_stdio(era);
    EXPECT_EQ(diagnosis(), "It offers 15 tools, in protocol 2025-11-25.") << era;
  }
}

TEST_F(Mcp, ACurrentServerThatStartsSlowlyIsNotTakenForAnOlderOne) {
  // Both greetings have been sent before it reads the first.
  auto& command = over_stdio().command;
  command.insert(
      command.begin(),
      {"sh", "-c", R"(read -r a; read -r b; { echo "$a"; echo "$b"; cat; } | "$@")", "sh"});
  EXPECT_EQ(diagnosis(), "It offers 15 tools, in protocol 2026-07-28.");
}

TEST_F(Mcp, WhatIsNoUsableServerIsNamed) {
  over_stdio("future");
  EXPECT_THAT(diagnosis(), HasSubstr("[\"2099-01-01\"]"));
  auto& server = over_stdio();
  server.command = {"no-such-server"};
  EXPECT_EQ(diagnosis(), "failed: Cannot start no-such-server: it is not in PATH. Install it.");
  server.command = {"sh", "-c", "echo No licence >&2; exit 2"};
  EXPECT_EQ(diagnosis(), "failed: It exited with code 2. Its last words: \"No licence\".");
  server.command = {"yes"};
  EXPECT_THAT(diagnosis(), HasSubstr("other text than JSON-RPC"));
  server = {.command = {"sleep", "600"}, .start_timeout = 50ms};
  EXPECT_THAT(diagnosis(), HasSubstr("did not list its tools"));

  over_http().token = "wrong-token";
  EXPECT_EQ(diagnosis(),
            "failed: It refused access (HTTP 401). Check the token that `token_env` names.");
}

TEST_F(Mcp, ACrashFailsTheCallsUnderWayWhichAreNotRepeated) {
  over_stdio();
  start();
  const auto bystander = begin("hang");
  await_log("tools/call");
  EXPECT_EQ(call("crash"),
            "failed: the tool server `docs` failed. It exited with code 3. Its last words: \"Out "
            "of paper\". The call may or may not have taken effect.");
  EXPECT_THAT(end(bystander), HasSubstr("code 3"));
  EXPECT_THAT(problems.at("docs"), HasSubstr("Out of paper"));
  EXPECT_THAT(call("babble"), HasSubstr("other text than JSON-RPC"));
  EXPECT_EQ(call("pages_find", {{"text", "more"}}), "Found: more");
  EXPECT_EQ(logged("tools/call"), 4);
}

TEST_F(Mcp, CallsRunSideBySide) {
  over_stdio();
  start();
  ASSERT_EQ(::mkfifo((root / "pipe").c_str(), 0600), 0);
  const auto slow = begin("await_file", {{"text", root / "pipe"}});
  EXPECT_EQ(call("pages_find", {{"text", "quick"}}), "Found: quick");
  write_file(root / "pipe", "Slow.");
  EXPECT_EQ(end(slow), "Slow.");
}

TEST_F(Mcp, AForgottenSessionIsOpenedAgainAndAnIdleOneIsEnded) {
  over_http("legacy");
  start();
  await_log("deleted");
  call("forget");
  EXPECT_EQ(call("pages_find", {{"text", "more"}}), "Found: more");
  EXPECT_EQ(logged("\"initialize\""), 3);
}

TEST_F(Mcp, AThrottledCallCostsNobodyTheSession) {
  over_http("legacy");
  start();
  await_log("deleted");
  EXPECT_THAT(call("pages_find", {{"text", "too often"}}), HasSubstr("was not made"));
  EXPECT_EQ(call("pages_find", {{"text", "more"}}), "Found: more");
  EXPECT_EQ(logged("\"initialize\""), 2);
}

TEST_F(Mcp, DefinitionsThatWouldCrowdTheWindowAreLeftOutAndNamed) {
  over_stdio();
  options.max_bytes = 400;
  start();
  EXPECT_FALSE(client->await_lists(widgets, [] {}));
  EXPECT_THAT(names(), AllOf(Contains("docs__ask"), Not(Contains("docs__resume"))));
  EXPECT_THAT(problems["(all)"], HasSubstr("crowd out"));
}

TEST_F(Mcp, NoProcessIsLeftWhileIdle) {
  over_stdio().idle = 20ms;
  start();
  await_log("ended");
  await_exit(call("pid"));
  EXPECT_EQ(logged("started"), 2);
  EXPECT_EQ(logged("ended"), 2);
}

TEST_F(Mcp, AServerThatWillNotEndIsKilled) {
  options.servers["docs"] = {.command = {"sh", "-c", "trap '' TERM; echo $$ > pid; exec sleep 600"},
                             .directory = root.path(),
                             .start_timeout = 1s};
  start();
  run_until(loop, [&] { return read_file(root / "pid").ends_with('\n'); });
  await_exit(read_file(root / "pid"));
}

TEST_F(Mcp, AProgramGetsOnlyItsOwnSecretsAndTheyAreMasked) {
  const ScopedVariable other{"MODEL_KEY", "not-for-servers"};
  const ScopedVariable proxy{"https_proxy", "http://maya:not-for-servers@127.0.0.1:1"};
  auto& server = over_stdio();
  server.env = {{"SPACE", "handbook"}};
  server.secret_env = {{"DOCS_KEY", "open\"sesame"}};
  start();
  const std::string text = call("env");
  EXPECT_THAT(text, AllOf(HasSubstr(R"("DOCS_KEY":"[secret]")"), HasSubstr(R"("SPACE":"handbook")"),
                          HasSubstr("\"PATH\""), Not(HasSubstr("not-for-servers"))));
}

TEST_F(Mcp, ToolsAreOnlyForTheTicketsThatTheOperatorNames) {
  auto& server = over_stdio();
  server.allow = {"pages.*"};
  server.repositories = {"acme/*", "notes"};
  options.servers["open"] = {
      .command = server.command, .allow = {"pid"}, .unasked = true, .start_timeout = patience};
  start();
  EXPECT_THAT(names(), ElementsAre("docs__pages_find", "open__pid"));
  EXPECT_EQ(names({"notes"}), names());
  for (const ToolUser& user :
       {ToolUser{"acme-labs/widgets"}, ToolUser{""}, ToolUser{"acme/widgets", true}}) {
    EXPECT_THAT(names(user), ElementsAre("open__pid"));
    EXPECT_THAT(call("pages_find", Json::object(), user), HasSubstr("no such tool"));
  }
  EXPECT_THAT(call("crash"), HasSubstr("no such tool"));
  EXPECT_EQ(logged("tools/call"), 0);
}

TEST_F(Mcp, AfterARestartTheListIsThereAtOnceEvenIfTheServerIsNot) {
  over_http();
  start();
  const auto before = names();
  endpoint.reset();
  await_exit(std::to_string(
      integer_at(parse_json(split(read_file(root / "log"), '\n').at(0)), "started")));
  launch();
  EXPECT_FALSE(client->await_lists(widgets, {}));
  EXPECT_EQ(names(), before);
  EXPECT_THAT(call("pid"), AllOf(StartsWith("failed"), HasSubstr("The call was not made.")));
  EXPECT_NE(problems.at("docs"), "");

  options.servers["docs"] = {.command = {"another-server"}};
  launch();
  EXPECT_THAT(names(), IsEmpty());
}

TEST_F(Mcp, AServerThatNeverAnswersHoldsUpOnlyItsOwnTicketsAndOnlyOnce) {
  options.servers["docs"] = {
      .command = {"sleep", "600"}, .repositories = {"acme/widgets"}, .start_timeout = 1h};
  options.first_wait = 50ms;
  launch();
  EXPECT_FALSE(client->await_lists({"acme/gadgets"}, {}));
  start();
  EXPECT_FALSE(client->await_lists(widgets, {}));
}

TEST_F(Mcp, AServerThatWasAbsentAtTheStartIsTriedAgainWhenAWorkerRuns) {
  auto& command = over_stdio().command;
  command.front() = root / "python";
  options.recheck = 0ms;
  start();
  EXPECT_THAT(problems.at("docs"), HasSubstr("Cannot start"));
  std::filesystem::create_symlink("/usr/bin/python3", root / "python");
  EXPECT_FALSE(client->await_lists(widgets, {}));
  run_until(loop, [&] { return !names().empty(); });
  EXPECT_EQ(problems.at("docs"), "");
}

}  // namespace
}  // namespace superagent::mcp
