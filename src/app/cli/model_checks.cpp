#include "model_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <vector>

#include "superagent/app/config/tool_servers.hpp"
#include "superagent/app/wiring/conversation.hpp"
#include "superagent/base/text.hpp"
#include "superagent/ports/tool_specs.hpp"

namespace superagent::embedded {
extern const std::string_view router_tools_json, worker_tools_json, recall_tools_json,
    judge_tools_json, inquiry_tools_json;
}

namespace superagent::app {
namespace {

using ToolList = std::vector<ToolSpec>;

constexpr std::string_view instructions = "This is a connection test. Do just what you are asked.";
constexpr std::string_view request =
    "Call the tool `search` once, with the query \"test word\". Then reply with the word that it "
    "found, and nothing else.";
constexpr std::string_view test_word = "marmalade";

ToolList joined(ToolList tools, const ToolList& more) {
  std::ranges::copy(more, std::back_inserter(tools));
  return tools;
}

std::string names_of(const ToolList& tools) {
  std::string names;
  for (const ToolSpec& tool : tools) names += tool.name + " ";
  return names;
}

// A worker's tools depend on its repository.
std::vector<ToolList> tool_lists_of(const std::string& role, Trial& trial, const Config& config) {
  if (role == "watchdog") {
    return {joined(parse_tool_specs(embedded::judge_tools_json),
                   parse_tool_specs(embedded::inquiry_tools_json))};
  }
  const auto own = joined(parse_tool_specs(role == "router" ? embedded::router_tools_json
                                                            : embedded::worker_tools_json),
                          parse_tool_specs(embedded::recall_tools_json));
  if (role == "router" || !config.tool_servers) return {own};
  auto repositories = all_repositories(config);
  for (const auto& entry : config.tool_servers->servers) {
    std::ranges::copy(entry.second.options.repositories, std::back_inserter(repositories));
  }
  if (repositories.empty()) repositories.emplace_back();
  std::vector<ToolList> lists;
  for (const auto& repository : repositories) {
    lists.push_back(joined(own, trial.adapters.tool_servers()->offered({repository})));
  }
  return lists;
}

// The same for two configs that would send the same request.
std::string identity_of(const ModelConfig& model) {
  const auto& options = model.options;
  auto identity = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {}", static_cast<int>(options.api), options.base_url,
      options.name, model.key.variable, options.api_key_header, options.anthropic_version,
      options.extra_body, options.max_output_tokens.value_or(0), options.show_thinking,
      options.eager_tool_streaming, options.cache_key, options.cache_ttl.value_or(0ms).count());
  for (const auto& [name, value] : options.headers) identity += fmt::format(" {}={}", name, value);
  return identity;
}

std::string cache_verdict(const Usage& usage) {
  if (usage.cached > 0) {
    return fmt::format("The second turn hit the cache for {} of {} tokens.", usage.cached,
                       usage.input);
  }
  constexpr std::int64_t always_cacheable = 4096;
  return fmt::format("The second turn did not hit the cache; {}.",
                     usage.input < always_cacheable
                         ? fmt::format("{} tokens may be too few for it", usage.input)
                         : "or the server does not say so");
}

Result<std::string> try_model(Trial& trial, const llm::Options& options, const ToolList& tools) {
  os::HttpClient http{trial.loop};
  const auto model = llm::make_model(trial.loop, http, options);
  Conversation conversation{trial.loop, *model, instructions, tools, std::string{request}};
  const auto ask = [&](std::string_view turn) -> Result<ModelReply> {
    auto reply = conversation.ask();
    if (reply && reply->cut_off) {
      return refuse(fmt::format("{} hit its output limit in the {} turn.", options.name, turn),
                    "Raise `max_output_tokens`.");
    }
    if (reply) return reply;
    const Error& error = reply.error();
    return refuse(fmt::format("In the {} turn, with {} tools: {}", turn, tools.size(), error.cause),
                  error.remedy.empty() ? "Check `provider`, `api`, `base_url` and `name`, and that "
                                         "the server is up."
                                       : error.remedy);
  };
  const auto unfit = [&](std::string_view fault, const Message& said) {
    return refuse(
        fmt::format("{} {}. It said: \"{}\"", options.name, fault, first_words(said.text, 200)),
        "Choose a model that can use tools. A server of your own must be started for them, as "
        "docs/models.md shows.");
  };

  const auto started = system_now();
  auto first = ask("first");
  if (!first) return std::unexpected{first.error()};
  if (first->message.calls.empty())
    return unfit("did not call the tool that it was asked to", first->message);
  conversation.answer_calls(first->message, [](const ToolCall&) {
    return fmt::format("The test word is {}.", test_word);
  });
  const auto second = ask("second");
  if (!second) return std::unexpected{second.error()};
  if (!lowercase(second->message.text).contains(test_word)) {
    return unfit("did not repeat the tool's result", second->message);
  }
  return fmt::format("{} called one of {} tools and read its result, in {} ms. {}", options.name,
                     tools.size(), (system_now() - started).count(), cache_verdict(second->usage));
}

}  // namespace

void try_models(Trial& trial, const Config& config,
                const std::function<void(const Source::Finding&)>& report) {
  std::set<std::string> asked;
  std::set<std::string> failed;  // One fault is told once, however many roles share the model.
  const auto check = [&](const std::string& subject, const ModelConfig& model,
                         const ToolList& tools) {
    const bool lacks_key = !model.key.variable.empty() && model.options.api_key.empty();
    const auto identity = identity_of(model);
    if (lacks_key || trial.interrupted || failed.contains(identity)) return;
    if (!asked.insert(identity + names_of(tools)).second) return;
    const auto result = try_model(trial, model.options, tools);
    if (!result) failed.insert(identity);
    report({subject, result});
  };

  std::vector<std::string> roles{"router", "worker"};
  for (const auto& entry : config.models) roles.push_back(entry.first);
  for (const auto& role : roles) {
    const ModelConfig& model = config.models.at(role);
    for (const ToolList& tools : tool_lists_of(role, trial, config)) {
      check(role.contains('.') ? role : role + " model", model, tools);
      for (const auto& fallback : model.fallback) check(role + " fallback", fallback, tools);
    }
  }
}

}  // namespace superagent::app
