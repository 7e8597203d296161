#include "superagent/app/config/config.hpp"

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/draft.hpp"
#include "forges/github.hpp"
#include "superagent/app/config/node.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace superagent::app {
namespace {

const github::Options& github_of(const Config& config) {
  return dynamic_cast<const GitHubSetup&>(*config.forges.at(0).setup).options;
}

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using testing::write_file;

// Eight lines, which end inside [github].
const std::string minimal = R"([models.router]
base_url = "http://127.0.0.1:1/v1"
name = "small"
[models.worker]
base_url = "http://127.0.0.1:1/v1"
name = "large"
[github]
repositories = ["acme/widgets", "acme/gears"]
)";

// With `lines` in [models.router], from line 4 on.
std::string with_router(const std::string& lines) {
  return boost::replace_first_copy(minimal, "[models.worker]", lines + "\n[models.worker]");
}

class ConfigFile : public ::testing::Test {
 protected:
  void SetUp() override { setenv("HOME", home.c_str(), 1); }
  void TearDown() override { setenv("HOME", real_home.c_str(), 1); }

  Result<Config> load(const std::string& text) {
    write_file(file, text);
    return load_config(file);
  }

  Config accepted(const std::string& text) {
    auto config = load(text);
    if (!config) throw std::runtime_error{config.error().message()};
    return *config;
  }

  std::string refusal(const std::string& text) {
    const auto config = load(text);
    return config ? "(accepted)" : config.error().message();
  }

  testing::TemporaryDirectory folder;
  const std::filesystem::path file = folder / "etc/config.toml";
  const std::filesystem::path home = folder / "people/maya";
  const std::string real_home = getenv("HOME") ? getenv("HOME") : "";
};

TEST_F(ConfigFile, AnAgentMustExistAndFitItsModel) {
  const std::string guest = minimal + "[agents.Guest]\ncommand = 'guest'\n";
  const auto config =
      accepted(guest + "[workers]\nagent = 'GUEST'\n[repositories.'acme/gears']\nagent = ''");
  EXPECT_EQ(config.settings.of("acme/widgets").agent, "guest");
  EXPECT_EQ(config.settings.of("acme/gears").agent, "");
  EXPECT_FALSE(check_reloadable(accepted(minimal), config));

  EXPECT_THAT(refusal(guest + "[workers]\nagent = 'ghost'"), HasSubstr("no [agents.ghost]"));
  EXPECT_THAT(refusal(guest + "[repositories.'acme/*']\nagent = 'ghost'"),
              HasSubstr("no [agents.ghost]"));
  EXPECT_THAT(refusal(guest + "preset = 'codex'"), HasSubstr("only the Responses API"));
  EXPECT_THAT(refusal(guest + "mounts = ['/etc']"), HasSubstr("would expose"));
  EXPECT_THAT(refusal(guest + "model = { base_url = 'http://127.0.0.1:1', name = 'own' }\n"
                              "[budget]\ndaily_usd = 1"),
              HasSubstr("[agents.guest.model] has no prices"));
}

TEST_F(ConfigFile, ReadsRetentionInDays) {
  const auto config = accepted(minimal + "[retention]\noutput_days = 0.5");
  EXPECT_EQ(config.settings.retention.outputs, 12h);
  EXPECT_EQ(config.settings.retention.history, 90 * 24h);
  EXPECT_EQ(config.settings.retention.work, 14 * 24h);
}

TEST_F(ConfigFile, LetsTheLimitForAHangFollowTheWatchdogsInterval) {
  const auto limit = [&](const char* keys) {
    return accepted(minimal + "[watchdog]\n" + keys).watchdog.hung_after;
  };
  EXPECT_EQ(limit(""), 60s);
  EXPECT_EQ(limit("interval_seconds = 4"), 20s);
  EXPECT_EQ(limit("interval_seconds = 0.1"), 10s);
  EXPECT_EQ(limit("hung_seconds = 600"), 600s);
}

TEST_F(ConfigFile, FillsInTheDefaults) {
  const auto config = accepted(minimal);
  EXPECT_EQ(config.state_dir, home / ".local/state/superagent");
  EXPECT_EQ(config.models.at("watchdog").options.name, "small");
  EXPECT_EQ(config.models.at("worker").options.stall, 120s);
  EXPECT_EQ(config.settings.worker_model.context_tokens, 128'000);
  EXPECT_EQ(config.settings.defaults.policy.mode, Mode::observe);
  EXPECT_EQ(config.settings.evict_after, 24h);
  EXPECT_EQ(github_of(config).poll_interval, 5s);
  EXPECT_FALSE(github_of(config).app);
  EXPECT_FALSE(config.settings.budget.daily_usd);
}

TEST_F(ConfigFile, TakesValuesAsPeopleTypeThem) {
  write_file(folder / "etc/team.md", "\xEF\xBB\xBFOne\r\nTwo\r\n");
  write_file(home / "Notes/README", "");
  const auto text = "state_dir = '../state/'\nlog_level = 'DEBUG'\n" + minimal + R"(
allow = "@Mona"
api_url = "HTTPS://Git.Example.com/api/v3//"
poll_seconds = 0.25
protected_paths = ["/deploy/**", "./Makefile"]
[local]
repositories = ["~/Notes/"]
[policy]
mode = "Auto"
rules = [{ kind = "Issue-Opened", sender = "@Mona", standing = "EXPLICIT" }]
[budget]
daily_tokens = 1e6
[prompts]
team = "team.md"
[http]
listen = "localhost:8470"
[repositories."https://github.com/Acme/Widgets.git"]
instructions = """
a
b"""
)";
  const auto config = accepted("\xEF\xBB\xBF" + boost::replace_all_copy(text, "\n", "\r\n"));
  EXPECT_EQ(config.state_dir, folder / "state");
  EXPECT_EQ(config.log_level, log::Level::debug);
  EXPECT_THAT(github_of(config).allow, ElementsAre("mona"));
  EXPECT_EQ(github_of(config).api_url, "https://git.example.com/api/v3");
  EXPECT_EQ(github_of(config).poll_interval, 250ms);
  EXPECT_EQ(config.local_repositories.at("notes"), home / "Notes");
  EXPECT_EQ(config.settings.budget.daily_tokens, 1'000'000);
  EXPECT_EQ(config.settings.prompts.team, "One\nTwo\n");
  EXPECT_EQ(config.http_listen, "127.0.0.1:8470");
  const auto& widgets = config.settings.of("acme/widgets");
  EXPECT_EQ(widgets.instructions, "a\nb");
  EXPECT_THAT(widgets.protected_paths, ElementsAre("deploy/", "Makefile"));
  EXPECT_EQ(widgets.policy.mode, Mode::auto_);
  EXPECT_EQ(widgets.policy.rules.at(0).kind, TriggerKind::issue_opened);
  EXPECT_EQ(widgets.policy.rules.at(0).sender, "mona");
}

TEST(Normaliser, FindsTheRepositoryInAnAddress) {
  for (const char* typed :
       {" Acme/Widgets/ ", "acme/widgets.git", "github.com/acme/widgets", "@acme/widgets",
        "git@github.com:Acme/Widgets.git", "ssh://git@host:22/acme/widgets.git",
        "https://github.com/acme/widgets/issues/7#top", "https://github.com/acme/widgets?tab=x"}) {
    EXPECT_EQ(normalise::forge_repository(typed).value_or("?"), "acme/widgets") << typed;
  }
  for (const char* typed :
       {"", "widgets", "acme/..", "a/b/c", "https://host/acme", "acme/a b", "*/*"}) {
    EXPECT_FALSE(normalise::forge_repository(typed)) << typed;
  }
}

TEST_F(ConfigFile, DropsTheEndpointFromABaseUrl) {
  const auto base_of = [&](const std::string& api, const std::string& url) {
    const auto text = with_router("api = '" + api + "'");
    const auto config = load(boost::replace_first_copy(text, "http://127.0.0.1:1/v1", url));
    return config ? config->models.at("router").options.base_url : config.error().message();
  };
  EXPECT_EQ(base_of("openai-chat", "http://h/v1/chat/completions/"), "http://h/v1");
  EXPECT_EQ(base_of("OpenAI_Responses", "http://h/v1/responses"), "http://h/v1");
  EXPECT_EQ(base_of("anthropic", "http://h/v1/messages"), "http://h");
  EXPECT_EQ(base_of("anthropic", "http://h/v1/"), "http://h");
  EXPECT_THAT(base_of("openai-chat", "http://h/v1/messages"), HasSubstr("api = \"anthropic\""));
}

TEST_F(ConfigFile, NamesTheLineCauseAndRemedyOfEachMistake) {
  const std::vector<std::array<std::string, 3>> mistakes{
      {"pol_seconds = 1", ":9: github.pol_seconds", "\"poll_seconds\""},
      {"[worker]", ":9: worker", "\"workers\""},
      {"[models.workr]", ":9: models.workr", "\"worker\""},
      {"poll_seconds = \"5s\"", ":9: ", "without quotes"},
      {"poll_seconds = nan", ":9: ", "out of range"},
      {"merge = \"yes\"", ":9: ", "true or false"},
      {"allow = [\n\"mona\",\n\"a b\"]", ":11: github.allow", "not a login"},
      {"label = “x”", ":9: ", "straight double quotes"},
      {"app_id = 7", ":9: ", "app_key_file"},
      {"webhook_listen = \"8471\"", ":9: ", "webhook_secret_env"},
      {"[workers]\nmax = 0", ":10: workers.max", "from 1 to"},
      {"[workers]\nmax = 1.5", ":10: ", "whole number"},
      {"[workers]\nnetwork = [\"a/b\"]", ":10: ", "not a host"},
      {"[policy]\nmode = \"atuo\"", ":10: ", "\"auto\"?"},
      {"[[policy.rules]]\nsender = \"bot\"", ":9: ", "\"standing\" is missing"},
      {"[[policy.rules]]\nsender = \"Stranger\"\nstanding = \"explicit\"", ":11: ", "No rule"},
      {"[[repositories.\"acme/*\".policy.rules]]\nsender = \"bot\"\nstanding = \"explicit\"",
       ":11: ", "No rule"},
      {"[repositories.\"acme/widget\"]", ":9: ", "\"acme/widgets\"?"},
      {"[repositories.\"acme/gears\"]\n[repositories.\"Acme/Gears\"]", ":10: ", "Line 9"},
      {"[repositories.\"acme/gears\"]\ncredentials = [\"npm\"]", ":10: ", "[credentials.npm]"},
      {"[credentials.a]\nupstream = \"http://example.com\"\nsecret_env = \"A\"", ":9: ", "https"},
      {"[budget]\ndaily_usd = 20", ":9: ", "has no prices"},
      {"[prompts]\nteam = \"gone.md\"", ":10: ", "gone.md"},
      {"[[schedules]]\nname = \"a\"\ntext = \"b\"\ncron = \"61 * * * *\"", ":12: schedules.cron",
       "61"},
      {"[[schedules]]\nname = \"a\"\ntext = \"b\"\ncron = \"0 * * * *\"\ntime_zone = \"Mars\"",
       ":13: schedules.time_zone", "Mars"},
      {"[http]\nlisten = \"localhost\"", ":10: ", "port"},
      {"a" + boost::replace_all_copy(std::string(200'000, '.'), ".", ".a") + " = 1",
       ":9: ", "long"},
  };
  for (const auto& [lines, place, words] : mistakes) {
    EXPECT_THAT(refusal(minimal + lines),
                AllOf(HasSubstr("config.toml" + place), HasSubstr(words)));
  }
  EXPECT_THAT(refusal(""), HasSubstr("[models.router] is missing"));
  EXPECT_THAT(refusal(minimal.substr(0, minimal.find("[github]"))), HasSubstr("no repository"));
  EXPECT_THAT(refusal(std::string{"\xFF\xFE[\0m\0", 6}), HasSubstr("Save it as UTF-8"));
  EXPECT_THAT(load_config(folder / "none").error().message(), HasSubstr("superagent init"));
}

TEST_F(ConfigFile, NamesWhatPastingAndEditorsLeaveBehind) {
  const std::vector<std::pair<std::string, std::string>> slips{
      {"```toml\n" + minimal + "```", ":1: This is the fence of a Markdown code block."},
      {boost::replace_all_copy(minimal, "\n", "\r"), "lone carriage return"},
      {std::string{"[\0m\0", 4}, "UTF-16"},
      {minimal + "label\u00A0= 'a'", ":9: This line has a no-break"},
      {minimal + "label = “a”", ":9: This line has curly quotes."},
      {minimal + "allow = ['a'，'b']", ":9: This line has full-width punctuation."}};
  for (const auto& [text, cause] : slips) EXPECT_THAT(refusal(text), HasSubstr(cause));

  const auto pasted = accepted(minimal + "label = 'agent\u00A0 '\nallow = ['\u200B@Mona']");
  EXPECT_EQ(github_of(pasted).label, "agent");
  EXPECT_THAT(github_of(pasted).allow, ElementsAre("mona"));
}

TEST_F(ConfigFile, NeverRepeatsAPastedSecret) {
  for (const std::string secret :
       {"sk-0123456789abcdef", "ghp_0123456789abcdefABCDEF", "AIzaSyOnlyLettersInMixedCase"}) {
    for (const std::string key : {"api_key_env", "api_key"}) {
      EXPECT_THAT(refusal(with_router(key + " = '" + secret + "'")),
                  AllOf(HasSubstr(":4: "), Not(HasSubstr(secret))));
    }
    EXPECT_THAT(refusal(minimal + "api_url = 'https://maya:" + secret + "@host'"),
                AllOf(HasSubstr(":9: "), Not(HasSubstr(secret))));
  }
}

TEST_F(ConfigFile, ReadsSecretsOnlyWhenAskedAndThenMasksThem) {
  auto config = accepted(with_router("api_key_env = '${SUPERAGENT_TEST_KEY}'"));
  const auto missing = load_secrets(config);
  ASSERT_EQ(missing.size(), 1);
  EXPECT_EQ(missing[0].kind, ErrorKind::needs_operator);
  EXPECT_THAT(missing[0].message(), AllOf(HasSubstr(":4: "), HasSubstr("SUPERAGENT_TEST_KEY")));

  setenv("SUPERAGENT_TEST_KEY", "open-sesame\r", 1);
  EXPECT_THAT(load_secrets(config), IsEmpty());
  unsetenv("SUPERAGENT_TEST_KEY");
  EXPECT_EQ(config.models.at("router").options.api_key, "open-sesame");
  EXPECT_EQ(log::redact("a open-sesame b"), "a [secret] b");
}

TEST_F(ConfigFile, AFallbackNarrowsTheWindow) {
  const auto config = accepted(with_router(R"(prices = { input = 2, output = 8 }
extra_body = { thinking = { type = "a\"b\n" }, top_k = 3 }
fallback = { base_url = "http://h", name = "spare", context_tokens = 16000 })"));
  const auto& router = config.models.at("router");
  EXPECT_EQ(config.settings.router_model.context_tokens, 16'000);
  EXPECT_EQ(router.fallback.at(0).options.name, "spare");
  EXPECT_EQ(router.options.prices.cached, 2);
  EXPECT_EQ(router.options.extra_body, R"({"thinking":{"type":"a\"b\n"},"top_k":3})");
}

TEST_F(ConfigFile, ARepositoryInheritsFromItsOwnerAndThenFromTheDefaults) {
  const auto config = accepted(minimal + R"(ignore_checks = ["lint"]
[repositories."acme/widgets"]
env = { B = 2 }
ignore_checks = []
policy.rules = [{ source = "own", standing = "ignore" }]
[repositories."acme/*"]
test = "make check"
env = { A = "1" }
policy = { mode = "off", rules = [{ source = "owner", standing = "ignore" }] }
[workers]
prepare = "make deps"
[policy]
rules = [{ source = "global", standing = "ignore" }]
)");
  const auto& widgets = config.settings.of("acme/widgets");
  EXPECT_EQ(widgets.recipe.prepare, "make deps");
  EXPECT_EQ(widgets.recipe.test, "make check");
  EXPECT_EQ(widgets.recipe.env, (std::map<std::string, std::string>{{"A", "1"}, {"B", "2"}}));
  EXPECT_EQ(widgets.policy.mode, Mode::off);
  std::vector<std::string> order;
  for (const auto& rule : widgets.policy.rules) order.push_back(*rule.source);
  EXPECT_THAT(order, ElementsAre("own", "owner", "global"));
  EXPECT_THAT(config.ignore_checks.at("acme/widgets"), IsEmpty());
  EXPECT_THAT(config.ignore_checks.at("acme/*"), ElementsAre("lint"));
  EXPECT_EQ(config.settings.of("other/thing").recipe.test, "");
}

TEST_F(ConfigFile, RefusesAMountThatExposesTooMuch) {
  for (const char* name : {"var/state/mirrors/x", "keys/signing", "people/maya/.cargo/bin/cargo",
                           "people/maya/.cargo/credentials.toml", "var/statement/x"}) {
    write_file(folder / name, "");
  }
  create_directory_symlink(folder / "var", folder / "link");
  const auto mounting = [&](const std::string& path) {
    return refusal("state_dir = '../var/state'\n" + minimal + "signing_key = '../keys/signing'\n" +
                   "[repositories.'acme/*']\nmounts = ['" + path + "']");
  };
  EXPECT_THAT(mounting("/"), AllOf(HasSubstr(":12: "), HasSubstr("the whole machine")));
  for (const char* path : {"~", "~/", "../people"}) EXPECT_THAT(mounting(path), HasSubstr("home"));
  for (const char* path : {"../var", "../var/state", "../var/state/mirrors", "../link"}) {
    EXPECT_THAT(mounting(path), HasSubstr("the state directory"));
  }
  EXPECT_THAT(mounting("."), HasSubstr("config.toml to jobs"));
  EXPECT_THAT(mounting("../keys"), HasSubstr("signing to jobs"));
  EXPECT_THAT(mounting("~/.cargo"), HasSubstr("credentials.toml to jobs"));
  EXPECT_EQ(mounting("~/.cargo/bin"), "(accepted)");
  EXPECT_EQ(mounting("../var/statement"), "(accepted)");
  for (const char* path : {"/run", "/var/run", "/etc/", "/dev", "/sys", "/tmp"}) {
    EXPECT_THAT(mounting(path), HasSubstr("would expose")) << path;
  }
  EXPECT_EQ(mounting("/etc/alternatives"), "(accepted)");
  setenv("TMUX_TMPDIR", (folder / "var/statement").c_str(), 1);
  EXPECT_THAT(mounting("../var/statement"), HasSubstr("tmux"));
  unsetenv("TMUX_TMPDIR");
}

TEST_F(ConfigFile, RefusesKeysAndStateWhereEveryJobCanReadThem) {
  for (const auto& text :
       {"state_dir = '/usr/local/var/agent'\n" + minimal, minimal + "signing_key = '/usr/bin/env'",
        minimal + "app_id = 1\napp_key_file = '/bin/sh'"}) {
    EXPECT_THAT(refusal(text), HasSubstr("which every job can read")) << text;
  }
}

TEST_F(ConfigFile, RefusesBranchNamesThatGitWouldAndAKeyThatAnAppCannotHave) {
  const auto with = [&](const std::string& line) {
    return refusal(minimal + "[repositories.'acme/widgets']\n" + line);
  };
  EXPECT_THAT(with("base_branch = 'a b'"), HasSubstr("no branch of this name"));
  EXPECT_THAT(with("branch_prefix = '/bot'"), HasSubstr("can begin with this"));
  EXPECT_THAT(
      refusal(minimal + "app_id = 1\napp_key_file = 'config.toml'\nsigning_key = 'config.toml'"),
      HasSubstr("An App has no signing keys"));
}

TEST_F(ConfigFile, NamesTheChangesThatNeedARestart) {
  const auto running = accepted(minimal + "poll_seconds = 1\nbots = ['a']");
  const auto edited = accepted(with_router("images = true") + R"(poll_seconds = 2
merge = true
[workers]
max = 2
[repositories."acme/gears"]
test = "make"
ignore_checks = ["a"]
)");
  EXPECT_THAT(keys_needing_restart(running, edited),
              ElementsAre("github.bots", "github.poll_seconds", "models.router.images",
                          "repositories.\"acme/gears\".ignore_checks"));
  EXPECT_THAT(keys_needing_restart(edited, edited), IsEmpty());
}

TEST_F(ConfigFile, ACapCannotBeReloadedOntoModelsWithoutPrices) {
  const auto priced =
      boost::replace_all_copy(minimal, "name =", "prices = { input = 1, output = 1 }\nname =");
  const auto capped = accepted(priced + "[budget]\ndaily_usd = 1");
  EXPECT_FALSE(check_reloadable(accepted(minimal), capped));
  EXPECT_TRUE(check_reloadable(accepted(priced), capped));
}

TEST_F(ConfigFile, TheStateDirectoryIsFoundDespiteALaterMistake) {
  for (const char* mistake : {"oops = 1", "[unclosed"}) {
    write_file(file, "state_dir = '/srv/agent'\n" + minimal + mistake);
    EXPECT_EQ(state_dir_despite_errors(file), "/srv/agent");
  }
}

TEST_F(ConfigFile, ADraftReadsBackAsItWasMeant) {
  const Recipe recipe{.prepare = "printf \"a\\b\"\n修复\x7f",
                      .env = {{"PATH", "/opt/bin"}},
                      .services = {{"db", "postgres -k /tmp", "pg_isready"}}};
  const auto config = accepted(to_toml({.base_url = "http://h",
                                        .model = "m",
                                        .github_repositories = {"acme/a.js"},
                                        .max_workers = "3",
                                        .recipes = {{"acme/a.js", recipe}}}));
  const auto& read = config.settings.of("acme/a.js").recipe;
  EXPECT_EQ(read.prepare, recipe.prepare);
  EXPECT_EQ(read.env, recipe.env);
  EXPECT_EQ(read.services.at(0).ready, "pg_isready");
  EXPECT_EQ(config.settings.max_workers, 3);
}

PROPERTY(Toml, QuotedTextReadsBackUnchanged, (const std::string& bytes)) {
  const auto text = valid_utf8(bytes);
  const auto root = parse_toml("key = " + in_quotes(text), "file");
  RC_ASSERT(root.has_value());
  RC_ASSERT(root->children.at(0).text == text);
}

PROPERTY(Toml, ADamagedConfigIsTakenOrRefusedWithItsLine, (unsigned place, char byte)) {
  auto text = minimal;
  text[place % text.size()] = byte;
  const auto config = parse_config(text, "/nowhere/config.toml");
  if (!config) RC_ASSERT(config.error().cause.starts_with("/nowhere/config.toml:"));
}

}  // namespace
}  // namespace superagent::app
