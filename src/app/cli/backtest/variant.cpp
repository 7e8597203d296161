#include "variant.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "recipe_text.hpp"
#include "superagent/app/config/agents.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app::backtest {
namespace {

Config closed_off(Config config, const std::string& repository) {
  RepositorySettings own = config.settings.of(repository);
  config.machine.prepare_network = std::exchange(own.recipe.network, {});
  own.runs_on.clear();
  own.base_branch.clear();
  own.audience.clear();
  config.settings.repositories = {{repository, own}};
  config.settings.schedules.clear();
  config.settings.machines.clear();
  config.machine.launchers.clear();
  config.forges.clear();
  config.channels.clear();
  config.tool_servers.reset();
  // A ticket that moved up or fell back would be the work of two models.
  config.settings.named_models.clear();
  for (auto& entry : config.models) entry.second.fallback.clear();
  // The backtest has a cap of its own.
  config.settings.budget = {.ticket_requests = config.settings.budget.ticket_requests,
                            .daily_tokens = INT64_MAX,
                            .ticket_usd = config.settings.budget.ticket_usd};
  return config;
}

Result<> apply(const std::string& change, const Config& whole, Config& config) {
  const auto equals = change.find('=');
  const auto key = lowercase(trim(change.substr(0, equals)));
  const auto value = equals == change.npos ? "" : lowercase(trim(change.substr(equals + 1)));
  RepositorySettings& own = config.settings.repositories.begin()->second;
  if (key == "model" && whole.settings.named_models.contains(value)) {
    config.models["worker"] = config.models.at("named_models." + value);
    config.settings.worker_model = whole.settings.named_models.at(value);
  } else if (key == "model") {
    return refuse(fmt::format("There is no [named_models.{}].", clip(value, 40)),
                  "Add that section, or correct the name.");
  } else if (key == "agent" && !value.empty()) {
    own.agent = value == "none" ? "" : value;
    return check_agent(whole, own.agent);
  } else if (key == "reviewer" && (value == "on" || value == "off")) {
    own.review_rounds = value == "on" ? RepositorySettings{}.review_rounds : 0;
  } else {
    return refuse(fmt::format("\"{}\" is nothing to compare.", clip(change, 40)),
                  "Give model=NAME, agent=NAME, agent=none, reviewer=on or reviewer=off.");
  }
  return {};
}

}  // namespace

const ModelConfig& Variant::worker() const {
  const std::string& agent = settings().agent;
  return config.models.at(agent.empty() ? "worker" : config.agents->entries.at(agent).model);
}

const ModelConfig& Variant::reviewer() const {
  return config.models.at(config.models.contains("reviewer") ? "reviewer" : "worker");
}

bool Variant::is_priced() const {
  const auto has_prices = [](const ModelConfig& model) {
    return model.options.prices.input + model.options.prices.output > 0;
  };
  return has_prices(worker()) && (settings().review_rounds == 0 || has_prices(reviewer()));
}

std::string Variant::fingerprint() const {
  return digest(
      join({name, worker().options.name, worker().options.extra_body, reviewer().options.name,
            settings().agent, std::to_string(settings().review_rounds), settings().instructions,
            config.settings.prompts.team, recipe_table("", settings().recipe)},
           "\n"));
}

Result<std::vector<Variant>> variants_of(const Config& config, const std::string& repository,
                                         const std::vector<std::string>& changes) {
  Variant usual{.config = closed_off(config, repository)};
  usual.name =
      usual.settings().agent.empty() ? usual.worker().options.name : usual.settings().agent;
  std::vector variants{usual};
  for (const std::string& change : changes) {
    if (std::ranges::count(variants, change, &Variant::name) > 0) continue;
    Variant& variant = variants.emplace_back(change, usual.config);
    if (auto known = apply(change, config, variant.config); !known)
      return std::unexpected{known.error()};
  }
  return variants;
}

}  // namespace superagent::app::backtest
