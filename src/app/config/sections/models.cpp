#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "superagent/app/config/normalise.hpp"
#include "superagent/app/config/providers.hpp"
#include "superagent/app/config/sections.hpp"
#include "superagent/app/config/types.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/cron.hpp"

namespace superagent::app {
namespace {

using namespace types;

struct Endpoint {
  std::string_view api_name;
  llm::Api api;
  std::string_view path;
};

constexpr std::array endpoints{
    Endpoint{"openai-chat", llm::Api::openai_chat, "/chat/completions"},
    Endpoint{"openai-responses", llm::Api::openai_responses, "/responses"},
    Endpoint{"anthropic", llm::Api::anthropic, "/v1/messages"},
};

Type<llm::Api> api() {
  std::vector<std::pair<std::string, llm::Api>> options;
  for (const auto& endpoint : endpoints) options.emplace_back(endpoint.api_name, endpoint.api);
  return choice(std::move(options));
}

Type<Prices> prices() {
  using Target = Prices;
  const auto price = number(0, 100'000);
  auto keys = table<Target>({
      {"input", price, required, FIELD(input), "For input tokens."},
      {"cached", price, unset, FIELD(cached), "For cached input tokens; by default, as `input`."},
      {"output", price, required, FIELD(output), "For output tokens."},
  });
  return then(std::move(keys), [](const Node& node, Prices& read) -> Result<> {
    if (!node.find("cached")) read.cached = read.input;
    return {};
  });
}

Type<std::string> json_object() {
  return {{.name = "table"}, [](const Node& node, std::string& value) -> Result<> {
            const Json object = parse_json(node.kind == NodeKind::text ? node.text : node.json());
            if (!object.is_object()) {
              return node.reject("This is not a JSON object.",
                                 "Write a table, such as { temperature = 0.2 }.");
            }
            value = dump_json(object);
            return {};
          }};
}

Result<std::string> header_name(std::string_view typed) {
  auto name = normalise::name(typed);
  static const auto own = split(
      "host connection content-length content-type transfer-encoding accept-encoding expect", ' ');
  if (!name || std::ranges::count(own, *name) == 0) return name;
  return refuse("superagent sets this header itself.", "Remove it.");
}

std::unexpected<Error> secret_in_header() {
  return refuse("This looks like a secret, and the config holds none.",
                "Name its variable in `api_key_env`, and its header in `api_key_header`.");
}

Result<std::string> plain_header_name(std::string_view typed) {
  auto name = header_name(typed);
  for (const char* end :
       {"authorization", "auth", "key", "token", "secret", "password", "cookie"}) {
    if (name && name->ends_with(end)) return secret_in_header();
  }
  return name;
}

Result<std::string> header_value(std::string_view typed) {
  if (std::ranges::any_of(typed, [](unsigned char byte) { return byte < ' ' || byte > '~'; })) {
    return refuse("A header takes one line of plain ASCII.", "Type it again.");
  }
  for (const char* start : {"bearer ", "sk-"}) {
    if (lowercase(typed).starts_with(start)) return secret_in_header();
  }
  return std::string{typed};
}

Result<std::string> cron_in_utc(std::string_view typed) {
  const auto next = next_cron_time(typed, "UTC", system_now());
  if (!next) return std::unexpected{next.error()};
  return std::string{typed};
}

// The adapter adds the endpoint's path, which providers' pages often show as part of the address.
Result<> strip_endpoint(const Node& node, llm::Options& options) {
  auto& url = options.base_url;
  if (options.api == llm::Api::anthropic && url.ends_with("/v1")) url += "/messages";
  for (const auto& endpoint : endpoints) {
    if (!url.ends_with(endpoint.path)) continue;
    if (endpoint.api != options.api) {
      return node.closest({"base_url"})
          .reject(fmt::format("{} belongs to another API.", endpoint.path),
                  fmt::format("Set api = \"{}\", or correct the address.", endpoint.api_name));
    }
    url.resize(url.size() - endpoint.path.size());
  }
  return {};
}

Type<ModelConfig> model(std::vector<Key<ModelConfig>> more_keys) {
  using Target = ModelConfig;
  std::vector<Key<Target>> keys{
      {"provider", words(), unset, FIELD(provider),
       "A [preset](models.md#providers), which fills in the keys that you leave out."},
      {"api", api(), R"("openai-chat")", FIELD(options.api), "The provider's protocol."},
      {"base_url", normalised("address", normalise::url), required, FIELD(options.base_url),
       "The provider's address, unless the preset has it. `/chat/completions`, `/responses` or "
       "`/v1/messages` is added."},
      {"name", words(), required, FIELD(options.name), "The provider's name for the model."},
      {"api_key_env", secret_name(), unset, FIELD(key),
       "The variable that holds the key. Leave it out for a server without keys."},
      {"api_key_header", normalised("text", header_name), unset, FIELD(options.api_key_header),
       "The header that carries the key, if not the API's usual one. `authorization` gets "
       "`Bearer` before it."},
      {"headers", map_of("NAME", plain_header_name, normalised("text", header_value)), unset,
       FIELD(options.headers), "More request headers. They may hold no secret."},
      {"context_tokens", integer(1000), "128000", FIELD(context_tokens),
       "The size of the model's window."},
      {"max_output_tokens", integer(1), unset, FIELD(options.max_output_tokens),
       "The longest reply to ask for, unless the one before was cut off."},
      {"images", boolean(), "false", FIELD(options.images), "Whether the model takes images."},
      {"show_thinking", boolean(), "false", FIELD(options.show_thinking),
       "Asks for summaries of the model's thinking as it goes. Not for `openai-chat`."},
      {"eager_tool_streaming", boolean(), "false", FIELD(options.eager_tool_streaming),
       "Asks `anthropic` to send a tool's arguments as they are written."},
      {"cache_ttl", choice<Duration>({{"5m", 5min}, {"1h", 1h}}), unset, FIELD(options.cache_ttl),
       "How long Claude caches a prompt. With `openai-chat`, it also turns that cache on."},
      {"cache_key", boolean(), "false", FIELD(options.cache_key),
       "Sends OpenAI's `prompt_cache_key`, one for each conversation."},
      {"cache_minutes", duration(1min, 1, 10'080), unset, FIELD(traits.cache_life),
       "How long the provider keeps a prompt after its last use. By default as `cache_ttl`. See "
       "[caching](models.md#caching)."},
      {"apply_patch", boolean(), unset, FIELD(patches),
       "Whether it edits files with `apply_patch`. By default, if `name` is one of OpenAI's."},
      {"slow", boolean(), "false", FIELD(options.slow),
       "Whether its server may be silent while it thinks. It then gets six times "
       "`model_stall_ms`."},
      {"extra_body", json_object(), unset, FIELD(options.extra_body), "Merged into each request."},
      {"anthropic_version", words(), R"("2023-06-01")", FIELD(options.anthropic_version),
       "The `anthropic-version` header."},
      {"prices", prices(), unset, FIELD(options.prices), "US dollars per million tokens."},
      {"peak_hours", normalised("cron", cron_in_utc), unset, FIELD(options.peak_hours),
       "The minutes, in UTC, in which `prices` apply in full. By default, all."},
      {"off_peak_factor", number(0, 1), "0.5", FIELD(options.off_peak_factor),
       "What `prices` are multiplied by outside `peak_hours`."},
  };
  keys.insert(keys.end(), more_keys.begin(), more_keys.end());
  const auto type = table(std::move(keys));
  return {type.shape, [read = type.read](const Node& node, ModelConfig& model) -> Result<> {
            const auto whole = with_preset(node);
            if (!whole) return std::unexpected{whole.error()};
            if (auto result = read(*whole, model); !result) return result;
            model.priced = node.find("prices") != nullptr;
            model.states_window = node.find("context_tokens") != nullptr;
            return strip_endpoint(*whole, model.options);
          }};
}

Type<ModelConfig> model_with_fallback(std::vector<Key<ModelConfig>> more_keys = {}) {
  using Target = ModelConfig;
  more_keys.push_back(
      {"fallback", sections::model_elsewhere(), unset, FIELD(fallback.emplace_back()),
       "A model with these same keys, asked while this one is down. The smaller of the "
       "two windows applies."});
  return model(std::move(more_keys));
}

bool was_trained_on_patches(const std::string& name) {
  return std::ranges::any_of(
      std::array{"*gpt-4.1*", "*gpt-[5-9]*", "*codex*"},
      [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0; });
}

// Also gives its requests the config's patience.
ModelTraits finish_model(ModelConfig& model, const Config& config) {
  const llm::Options& options = model.options;
  ModelTraits traits = model.traits;
  traits.name = options.name;
  traits.context_tokens = model.context_tokens;
  traits.patches = model.patches.value_or(was_trained_on_patches(options.name));
  if (options.prices.input > 0) {
    traits.cached_weight = std::min(options.prices.cached / options.prices.input, 1.0);
  }
  if (options.cache_ttl || options.api == llm::Api::anthropic) {
    traits.write_weight = llm::cache_write_weight(options);
    traits.cache_life = traits.cache_life.value_or(options.cache_ttl.value_or(5min));
  }
  model.options.stall = config.model_stall;
  for (auto& fallback : model.fallback) {
    fallback.options.stall = config.model_stall;
    traits.context_tokens = std::min(traits.context_tokens, fallback.context_tokens);
  }
  return traits;
}

Result<> finish(const Node& node, Config& config) {
  for (const char* role : {"router", "worker"}) {
    if (config.models.contains(role)) continue;
    return node.reject(fmt::format("[models.{}] is missing.", role),
                       "Add it, with `provider` and `name`. Both roles may use one model.");
  }
  config.models.emplace("watchdog", config.models.at("router"));
  // A Router's history never ends, and each decision pays for all of it.
  if (ModelConfig& router = config.models.at("router"); !router.states_window) {
    router.context_tokens = std::min(router.context_tokens, ModelTraits{}.context_tokens);
  }
  config.settings.router_model = finish_model(config.models.at("router"), config);
  config.settings.worker_model = finish_model(config.models.at("worker"), config);
  if (config.models.contains("reviewer"))
    config.settings.reviewer_model = finish_model(config.models.at("reviewer"), config);
  finish_model(config.models.at("watchdog"), config);
  return {};
}

Result<> adopt_named(const Node& node, std::map<std::string, ModelConfig> models, Config& config) {
  const auto is_for_stuck = [](const auto& entry) { return entry.second.traits.when_stuck; };
  if (std::ranges::count_if(models, is_for_stuck) > 1) {
    return node.reject("More than one model has `when_stuck`.", "Keep it on the strongest.");
  }
  for (auto& [name, model] : models) {
    config.settings.named_models[name] = finish_model(model, config);
    config.models["named_models." + name] = std::move(model);
  }
  return {};
}

}  // namespace

Type<ModelConfig> sections::model_elsewhere() {
  auto type = model({});
  type.shape.keys.clear();
  return type;
}

Type<Config> sections::models() {
  const auto roles =
      map_of("ROLE", one_of({"router", "worker", "reviewer", "watchdog"}), model_with_fallback());
  return {roles.shape, [read = roles.read](const Node& node, Config& config) {
            auto result = read(node, config.models);
            return result ? finish(node, config) : result;
          }};
}

Type<Config> sections::named_models() {
  using Target = ModelConfig;
  constexpr std::size_t own_keys = 2;
  auto entry = model_with_fallback({{"description", words(), required, FIELD(traits.description),
                                     "What it is good for. Models read this."},
                                    {"when_stuck", boolean(), "false", FIELD(traits.when_stuck),
                                     "Whether a ticket that is stuck moves up to this one."}});
  // The manual lists the others under [models.ROLE].
  auto& listed = entry.shape.keys;
  listed.pop_back();
  listed.erase(listed.begin(), listed.end() - own_keys);
  const auto named = map_of("NAME", normalise::name, entry);
  return {named.shape, [read = named.read](const Node& node, Config& config) {
            std::map<std::string, ModelConfig> models;
            auto result = read(node, models);
            return result ? adopt_named(node, std::move(models), config) : result;
          }};
}

Result<> check_prices(const Settings& settings, const std::map<std::string, ModelConfig>& models) {
  const Budget& budget = settings.budget;
  if (!budget.ticket_usd && !budget.daily_usd && !budget.monthly_usd) return {};
  for (const auto& [role, model] : models) {
    if (model.priced && std::ranges::all_of(model.fallback, &ModelConfig::priced)) continue;
    return refuse(
        fmt::format("A cap in dollars cannot be kept: [{}{}] has no prices.",
                    role.contains('.') ? role : "models." + role, model.priced ? ".fallback" : ""),
        "Add prices = { input = ..., cached = ..., output = ... } there.");
  }
  return {};
}

}  // namespace superagent::app
