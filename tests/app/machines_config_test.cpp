#include <gmock/gmock.h>

#include "superagent/app/config/config.hpp"
#include "superagent/app/wiring/load_config.hpp"

namespace superagent::app {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Result<Config> with_machine(const std::string& keys) {
  return parse_config(R"(github.repositories = ["acme/widgets"]
people.Mona = ["github:mona", "slack:U1"]
models.router = { base_url = "http://127.0.0.1:1", name = "a" }
models.worker = { base_url = "http://127.0.0.1:1", name = "b" }
[machines.Box]
)" + keys,
                      "/nowhere/config.toml");
}

const std::string launch = "launch = ['ssh', 'box']\n";

TEST(MachinesConfig, TakesPeopleAndAccountsAsTheyAreTyped) {
  const auto config = with_machine(launch + "allow = [' @MONA', 'GitHub:@Sam', 'CLI:ops']");
  ASSERT_TRUE(config) << config.error().message();
  std::vector<std::string> allowed;
  for (const auto& account : config->settings.machines.at("box").allow) {
    allowed.push_back(account.source + ":" + account.login);
  }
  EXPECT_THAT(allowed, ElementsAre("github:mona", "slack:U1", "github:sam", "cli:ops"));
  EXPECT_FALSE(config->machine.launchers.at("box").in_pool);
  EXPECT_EQ(config->machine.launchers.at("box").start_timeout, 30s);
}

TEST(MachinesConfig, LetsAPoolMachineQueueAndRepositoriesChooseIt) {
  const auto config = with_machine(launch + R"(slots = 2
labels = ["GPU"]
[workers]
runs_on = ["gpu", "Box"]
[repositories."acme/widgets"]
runs_on = [])");
  ASSERT_TRUE(config) << config.error().message();
  EXPECT_EQ(config->machine.launchers.at("box").start_timeout, 1h);
  EXPECT_THAT(config->settings.of("acme/gears").runs_on, ElementsAre("gpu", "box"));
  EXPECT_THAT(config->settings.of("acme/widgets").runs_on, ElementsAre());
}

TEST(MachinesConfig, GivesPodsARegistrysImageAndNoMore) {
  const std::string pods =
      "kind = 'Kubernetes'\nslots = 2\nhand_image = 'hand:1'\n"
      "[repositories.'acme/widgets']\nruns_on = ['box']\n";
  const auto config = with_machine(pods + "image = 'python:3'");
  ASSERT_TRUE(config) << config.error().message();
  EXPECT_TRUE(config->machine.launchers.at("box").on_demand);
  for (const char* more : {"devcontainer = '.devcontainer.json'", "mounts = ['/usr/share']"}) {
    EXPECT_THAT(with_machine(pods + more).error().cause, HasSubstr("A pod takes")) << more;
  }
}

TEST(MachinesConfig, NamesEachMistake) {
  const std::pair<std::string, const char*> mistakes[] = {
      {"kind = 'kubernetes'\nslots = 2", "needs `slots` and `hand_image`"},
      {launch + "slots = 2\nnamespace = 'a'", "only for Kubernetes"},
      {"kind = 'kubernetes'\nunreachable = ['example.com:443']", "not an address with a port"},
      {launch, "either `allow` or `slots`"},
      {launch + "slots = 1\nallow = 'mona'", "either `allow` or `slots`"},
      {launch + "allow = 'mnoa'", ":7: machines.Box.allow: \"mnoa\" has no account in [people]"},
      {launch + "allow = 'mona'\nlabels = 'gpu'", "Only a machine of the pool"},
      {"launch = 'ssh box'\nslots = 1", "list of a command's words"},
      {"launch = []\nslots = 1", "list of a command's words"},
      {launch + "slots = 1\n[workers]\nruns_on = ['box', 'gpu']", "has box and gpu"},
      {launch + "allow = 'mona'\n[repositories.'acme/widgets']\nruns_on = 'box'", "No machine of"}};
  for (const auto& [keys, words] : mistakes) {
    const auto config = with_machine(keys);
    EXPECT_THAT(config ? "accepted" : config.error().message(), HasSubstr(words)) << keys;
  }
}

}  // namespace
}  // namespace superagent::app
