#include <gmock/gmock.h>
#include <unistd.h>

#include "api/operator_triggers.hpp"
#include "cli/doctor.hpp"
#include "cli/line_splitter.hpp"
#include "cli/render.hpp"
#include "superagent/app/state/state_dir.hpp"
#include "superagent/base/json.hpp"
#include "superagent/os/http_client.hpp"
#include "superagent/os/http_server.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace superagent::app {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Terminal, OthersTextCannotDriveIt) {
  EXPECT_EQ(printable("a\x1b[2Jb\r\n\tc\xC2\x9B\xE2\x80\xAE\xFF修"), "a�[2Jb\n\tc���修");
}

TEST(Terminal, TimesAreRelative) {
  const auto now = *parse_time("2027-01-02T08:00:00Z");
  EXPECT_EQ(relative_time("2027-01-02T07:57:00Z", now), "3m ago");
  EXPECT_EQ(relative_time("2027-01-02T10:00:00Z", now), "in 2h");
}

TEST(Terminal, SpendFitsALine) {
  EXPECT_EQ(describe_spend({{"requests", 40},
                            {"input_tokens", 2'000'000},
                            {"cached_tokens", 1'700'000},
                            {"output_tokens", 30'500},
                            {"usd", 1.25}}),
            "$1.25, 40 requests, 2.0M tokens in (85% cached), 30k out");
}

PROPERTY(LineSplitter, GivesTheSameLinesWhereverTheBytesAreCut,
         (const std::vector<std::uint8_t>& lengths, std::uint8_t cut, bool last_is_ended)) {
  constexpr std::size_t limit = 20;
  std::string stream;
  std::vector<std::string> wanted;
  for (const auto length : lengths) {
    const std::string line(length % 30 + 1, static_cast<char>('a' + length % 26));
    stream += line + "\n";
    wanted.push_back(line.size() > limit ? "too long" : line);
  }
  if (!last_is_ended && !stream.empty()) stream.pop_back();

  std::vector<std::string> lines;
  LineSplitter splitter{limit, [&](auto line) { lines.emplace_back(line.value_or("too long")); }};
  for (std::size_t at = 0; at < stream.size(); at += cut + 1u)
    splitter.add(stream.substr(at, cut + 1u));
  splitter.finish();
  RC_ASSERT(lines == wanted);
}

Result<Trigger> emitted(const Json& changes) {
  Json line{{"key", "k"}, {"thread", "alerts"}, {"sender", "pager"}, {"text", "Disk full"}};
  line.merge_patch(changes);
  return emitted_trigger({.forges = {{.repositories = {"acme/*"}}}}, line);
}

TEST(Emit, OnlyAnExplicitLineSpeaksAsAnAllowedPerson) {
  const auto plain = emitted(Json::object());
  EXPECT_EQ(plain->standing, Standing::inferred);
  EXPECT_EQ(plain->role, Role::system);
  EXPECT_EQ(plain->thread.audience, "team");

  const auto asked = emitted({{"standing", "Explicit"}, {"key", 7}, {"repository", "Acme/Gears"}});
  EXPECT_EQ(asked->role, Role::allowed);
  EXPECT_EQ(asked->key, "7");
  EXPECT_EQ(asked->thread.repository, "acme/gears");
}

TEST(Emit, ABadLineNamesItsField) {
  const std::vector<std::pair<std::string, Json>> mistakes{{"key", nullptr},
                                                           {"key", " "},
                                                           {"key", std::string(2000, 'k')},
                                                           {"thread", true},
                                                           {"text", 5},
                                                           {"standing", "urgent"},
                                                           {"standing", 1},
                                                           {"repository", "acme/*"}};
  for (const auto& [field, value] : mistakes) {
    const auto trigger = emitted({{field, value}});
    ASSERT_FALSE(trigger) << field;
    EXPECT_THAT(trigger.error().cause, HasSubstr(field));
  }
  EXPECT_FALSE(emitted({{"repository", "other/gears"}}));
}

TEST(Doctor, ExplainsAFailedRecipe) {
  const auto missing = remedy_for("acme/a", {.exit_code = 127, .output = "sh: cargo: not found"});
  EXPECT_THAT(missing, AllOf(HasSubstr("superagent setup acme/a"), HasSubstr("`mounts`")));
  const auto offline = remedy_for("acme/a", {.exit_code = 1, .refused_hosts = {"example.com"}});
  EXPECT_THAT(offline, AllOf(HasSubstr("example.com"), Not(HasSubstr("`mounts`"))));
}

TEST(StateDir, IsClosedToOthersUnlessItIsTheirsToo) {
  const testing::TemporaryDirectory folder;
  ASSERT_TRUE(prepare_state_dir(folder / "a/b"));
  EXPECT_EQ(fs::status(folder / "a/b").permissions(), fs::perms::owner_all);

  const auto shared = fs::perms::all | fs::perms::sticky_bit;
  fs::permissions(folder / "a", shared);
  EXPECT_FALSE(prepare_state_dir(folder / "a"));
  EXPECT_EQ(fs::status(folder / "a").permissions(), shared);
}

TEST(StateDir, HasOneHolderWhoIsRunningOnceItSaysSo) {
  const testing::TemporaryDirectory folder;
  {
    auto lock = StateLock::take(folder.path());
    ASSERT_TRUE(lock);
    EXPECT_FALSE(daemon_is_running(folder.path()));
    lock->announce();
    EXPECT_TRUE(daemon_is_running(folder.path()));
    EXPECT_THAT(StateLock::take(folder.path()).error().cause, HasSubstr(std::to_string(getpid())));
    EXPECT_TRUE(daemon_is_running(folder.path()));
  }
  EXPECT_FALSE(daemon_is_running(folder.path()));
  EXPECT_TRUE(StateLock::take(folder.path()));
}

TEST(StateDir, ItsSocketWorksAtAnyDepth) {
  const testing::TemporaryDirectory folder;
  const auto deep = folder / std::string(200, 'd');
  ASSERT_TRUE(prepare_state_dir(deep));
  const SocketPath path{deep};
  os::Loop loop;
  os::HttpClient http{loop};
  const auto server = os::HttpServer::listen(loop, "unix:" + path.str(), 100,
                                             [](auto, auto respond) { respond({.body = "here"}); });
  ASSERT_TRUE(server);
  std::string answer;
  http.send({.url = "http://localhost/", .unix_socket = path.str()}, [&](auto response) {
    answer = response ? response->body : response.error().cause;
    loop.stop();
  });
  loop.run();
  EXPECT_EQ(answer, "here");
  EXPECT_TRUE(is_socket(deep / "control.sock"));
}

}  // namespace
}  // namespace superagent::app
