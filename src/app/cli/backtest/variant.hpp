#pragma once

#include "superagent/app/config/config.hpp"

namespace superagent::app::backtest {

// One way to work on the tasks.
struct Variant {
  std::string name;
  // Has one repository's settings, and nothing through which a worker could learn of later times.
  Config config;

  const RepositorySettings& settings() const {
    return config.settings.repositories.begin()->second;
  }
  // The model that takes the worker's steps, also through another agent.
  const ModelConfig& worker() const;
  const ModelConfig& reviewer() const;
  bool is_priced() const;
  // Differs if the work may.
  std::string fingerprint() const;
};

// The config as it is, then one for each of `changes`, such as "model=strong".
Result<std::vector<Variant>> variants_of(const Config& config, const std::string& repository,
                                         const std::vector<std::string>& changes);

}  // namespace superagent::app::backtest
