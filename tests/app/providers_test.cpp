#include "superagent/app/config/providers.hpp"

#include <gmock/gmock.h>

#include "superagent/app/config/config.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "support/files.hpp"

namespace superagent::app {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

// Both roles get `lines`, the Router from line 2 on.
Result<Config> config_with(const std::string& lines) {
  return parse_config("[models.router]\n" + lines + "\n[models.worker]\n" + lines +
                          "\n[github]\nrepositories = 'acme/widgets'\n",
                      "/nowhere/config.toml");
}

ModelConfig worker(const std::string& lines) {
  const auto config = config_with(lines);
  if (!config) throw std::runtime_error{config.error().message()};
  return config->models.at("worker");
}

std::string refusal(const std::string& lines) {
  const auto config = config_with(lines);
  return config ? "(accepted)" : config.error().message();
}

const std::string claude = "provider = 'Anthropic'\nname = 'claude-sonnet-5-5'\n";

TEST(Providers, AProviderAndANameAreEnough) {
  const auto model = worker(claude);
  EXPECT_EQ(model.options.api, llm::Api::anthropic);
  EXPECT_EQ(model.options.base_url, "https://api.anthropic.com");
  EXPECT_EQ(model.key.variable, "ANTHROPIC_API_KEY");
  EXPECT_EQ(model.key.place, "/nowhere/config.toml:6: models.worker.provider");
  EXPECT_EQ(model.context_tokens, 1'000'000);
  EXPECT_TRUE(model.options.images && model.options.show_thinking);
  EXPECT_EQ(model.options.cache_ttl, 1h);
}

TEST(Providers, KnowEachClaudesOutputLimitAndWhoIsSlow) {
  EXPECT_EQ(worker(claude).options.max_output_tokens, 64'000);
  EXPECT_EQ(worker("provider = 'anthropic'\nname = 'claude-opus-4-1'").options.max_output_tokens,
            32'000);
  EXPECT_FALSE(worker(claude).options.slow);
  for (const std::string provider : {"gemini", "ollama", "vllm", "llama.cpp"}) {
    EXPECT_TRUE(worker("name = 'm'\nprovider = '" + provider + "'").options.slow) << provider;
  }
}

TEST(Providers, EveryPresetIsValidForEachOfItsModelsAndIsInTheManual) {
  const auto file = parse_toml(testing::read_file("config/providers.toml"), "providers.toml");
  const auto manual = testing::read_file("docs/models.md");
  ASSERT_EQ(file.value().children.size(), provider_names().size());
  for (const Node& preset : file->children) {
    std::vector<std::string> names{preset.find("example_name")->text};
    if (const Node* families = preset.find("models")) {
      for (const Node& family : families->children) {
        std::string name = family.find("names")->children.front().text;
        if (const auto set = name.find('['); set != name.npos) {
          name.replace(set, name.find(']') - set + 1, name.substr(set + 1, 1));
        }
        names.push_back(name);
      }
    }
    const auto example = provider_value(preset.key, "example_base_url");
    const auto address = example.empty() ? "" : "\nbase_url = " + in_quotes(example);
    for (const auto& name : names) {
      EXPECT_EQ(refusal("provider = '" + preset.key + "'\nname = '" + name + "'" + address),
                "(accepted)");
    }
    EXPECT_THAT(manual, AllOf(HasSubstr("| `" + preset.key + "` |"), HasSubstr(example),
                              HasSubstr(provider_value(preset.key, "base_url")),
                              HasSubstr(provider_value(preset.key, "api_key_env"))));
  }
}

TEST(Providers, TheModelsNameChoosesAmongAProvidersValues) {
  const auto haiku = worker("provider = 'anthropic'\nname = 'Claude-Haiku-4-5-20251001'");
  EXPECT_EQ(haiku.context_tokens, 200'000);
  EXPECT_FALSE(haiku.options.show_thinking);
  EXPECT_TRUE(worker("provider = 'deepseek'\nname = 'deepseek-flash'").options.images);
  EXPECT_FALSE(worker("provider = 'deepseek'\nname = 'deepseek-v4-pro'").options.images);
  EXPECT_FALSE(worker("provider = 'openrouter'\nname = 'z-ai/glm-5'").options.cache_ttl);
}

TEST(Providers, TheOperatorsKeysWin) {
  const auto model = worker(claude +
                            "base_url = 'http://127.0.0.1:1/v1'\napi_key_env = ''\nimages = false\n"
                            "context_tokens = 50_000\ncache_ttl = '5m'");
  EXPECT_EQ(model.options.base_url, "http://127.0.0.1:1");
  EXPECT_EQ(model.key.variable, "");
  EXPECT_FALSE(model.options.images);
  EXPECT_EQ(model.context_tokens, 50'000);
  EXPECT_EQ(model.options.cache_ttl, 5min);
  EXPECT_EQ(worker("provider = 'glm'\nname = 'glm-5'\nextra_body.top_p = 1").options.extra_body,
            R"({"tool_stream":true,"top_p":1})");
}

TEST(Providers, AnAddressAloneBringsNoPreset) {
  const auto model = worker("base_url = 'https://api.openai.com/v1'\nname = 'gpt-5.4'");
  EXPECT_EQ(model.options.api, llm::Api::openai_chat);
  EXPECT_EQ(model.key.variable, "");
  EXPECT_EQ(model.context_tokens, 128'000);
  EXPECT_FALSE(model.options.images || model.options.cache_key || model.options.show_thinking);
}

TEST(Providers, AFallbackHasItsOwnProvider) {
  const auto model = worker(claude + "fallback = { provider = 'openai', name = 'gpt-6-sol' }");
  EXPECT_EQ(model.fallback.at(0).options.api, llm::Api::openai_responses);
}

TEST(Providers, TheRouterGetsALargeWindowOnlyIfTheOperatorStatesIt) {
  EXPECT_EQ(config_with(claude)->settings.router_model.context_tokens, 128'000);
  EXPECT_EQ(config_with(claude + "context_tokens = 500_000")->settings.router_model.context_tokens,
            500'000);
}

TEST(Providers, TheEngineLearnsWhatACacheCostsAndHowLongItLasts) {
  const auto traits = [](const std::string& lines) {
    return config_with(lines)->settings.worker_model;
  };
  const auto priced = traits(claude + "prices = { input = 2, cached = 0.5, output = 10 }");
  EXPECT_EQ(priced.cached_weight, 0.25);
  EXPECT_EQ(priced.write_weight, 2);
  EXPECT_EQ(priced.cache_life, 1h);
  EXPECT_EQ(traits(claude).cached_weight, 0.1);
  EXPECT_EQ(traits(claude + "cache_ttl = '5m'").cache_life, 5min);
  EXPECT_EQ(traits("provider = 'openai'\nname = 'gpt-6-sol'").cache_life, 30min);
  EXPECT_FALSE(traits("provider = 'ollama'\nname = 'qwen3-coder'").cache_life);
}

TEST(Providers, PatchesGoToTheModelsThatWereTrainedOnThem) {
  const auto patches = [](const std::string& lines) {
    return config_with("base_url = 'https://gateway.example'\n" + lines)
        ->settings.worker_model.patches;
  };
  EXPECT_TRUE(patches("name = 'openai/GPT-5.5'"));
  EXPECT_FALSE(patches("name = 'gpt-4o'"));
  EXPECT_FALSE(patches("name = 'claude-sonnet-5-5'"));
  EXPECT_FALSE(patches("name = 'gpt-6-sol'\napply_patch = false"));
  EXPECT_TRUE(patches("name = 'deployment-1'\napply_patch = true"));
}

TEST(Providers, NamedModelsTakeTheSameKeysAndSayWhatTheyAreFor) {
  const auto with = [](const std::string& sections) {
    return parse_config("[models.router]\n" + claude + "[models.worker]\n" + claude + sections +
                            "\n[github]\nrepositories = 'acme/widgets'\n",
                        "/nowhere/config.toml");
  };
  const std::string strong = "[named_models.Strong]\n" + claude;
  const std::string keys = "description = 'For hard bugs.'\nwhen_stuck = true\n";
  const auto config = with(strong + keys);
  ASSERT_TRUE(config) << config.error().message();
  EXPECT_TRUE(config->settings.named_models.at("strong").when_stuck);
  EXPECT_EQ(config->models.at("named_models.strong").key.variable, "ANTHROPIC_API_KEY");
  EXPECT_THAT(with(strong).error().message(), HasSubstr("description"));
  EXPECT_THAT(with(strong + keys + "[named_models.other]\n" + claude + keys).error().message(),
              HasSubstr("More than one"));
}

TEST(Providers, MistakesNameTheirRemedy) {
  EXPECT_THAT(refusal("provider = 'antropic'\nname = 'm'"),
              AllOf(HasSubstr(":2: models.router.provider"), HasSubstr("mean \"anthropic\"")));
  EXPECT_THAT(refusal("provider = 'azure'\nname = 'm'"), HasSubstr("azure.com/openai/v1"));
  EXPECT_THAT(refusal("provider = 'openai'"), HasSubstr("\"name\" is missing"));
  EXPECT_THAT(refusal(claude + "peak_hours = '9 to 5'"), HasSubstr("peak_hours"));
}

TEST(Headers, AreReadInAnyCase) {
  EXPECT_THAT(worker(claude + "headers = { X-Team = 'a: b, \"c\"' }").options.headers,
              ElementsAre(Pair("x-team", "a: b, \"c\"")));
}

TEST(Headers, HoldNoSecretAndCannotReshapeTheRequest) {
  for (const char* secret :
       {"Authorization = 'hush'", "x-api-key = 'hush'", "x-a = 'sk-hush'", "x-a = 'Bearer hush'"}) {
    EXPECT_THAT(refusal(claude + "headers." + secret),
                AllOf(HasSubstr("api_key_env"), Not(HasSubstr("hush"))));
  }
  EXPECT_THAT(refusal(claude + R"(headers.x-a = "b\r\nx-c: d")"), HasSubstr("one line"));
  EXPECT_THAT(refusal(claude + R"(headers."x-a: b" = "c")"), HasSubstr("not a name"));
  EXPECT_THAT(refusal(claude + "headers.Content-Length = '0'"), HasSubstr("sets this header"));
}

}  // namespace
}  // namespace superagent::app
