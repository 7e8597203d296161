#include "machine_checks.hpp"

#include <algorithm>
#include <set>

#include "superagent/base/async.hpp"
#include "superagent/domain/placement.hpp"

namespace superagent::app {
namespace {

// A cluster's queue may be much longer.
constexpr Duration patience = 60s;

Result<std::string> finding_of(const Result<>& probed, const machine::Launcher& launcher) {
  if (probed && launcher.on_demand)
    return "A pod starts and runs commands, and its network is closed.";
  if (probed) return "Its hand answers and runs commands.";
  auto error = probed.error();
  if (error.kind != ErrorKind::offline || launcher.on_demand) return std::unexpected{error};
  if (!launcher.in_pool)
    return "Not checked, as it is offline; work for it will wait. " + error.cause;
  error.remedy = "Start it, or correct `launch`.";
  return std::unexpected{error};
}

std::set<std::string> images_on(const std::string& machine, const Settings& settings) {
  std::set<std::string> images{""};
  for (const auto& [name, repository] : settings.repositories) {
    if (!repository.runs_on.empty() &&
        std::ranges::count(machines_with(settings, repository.runs_on), machine) > 0)
      images.insert(repository.recipe.image);
  }
  return images;
}

}  // namespace

std::string pods_for(const Config& config, const std::string& repository) {
  const auto& labels = config.settings.of(repository).runs_on;
  if (labels.empty()) return {};
  for (const auto& name : machines_with(config.settings, labels)) {
    if (config.machine.launchers.at(name).on_demand) return name;
  }
  return {};
}

std::map<std::string, Result<std::string>> try_machines(Trial& trial, const Settings& settings) {
  std::map<std::string, Result<std::string>> findings;
  std::size_t left = 0;
  const Lifetime lifetime;
  for (const auto& [machine, launcher] : trial.options.launchers) {
    for (const std::string& image : images_on(machine, settings)) {
      auto& finding = findings[image.empty() ? machine : machine + " with " + image];
      finding = "Not checked: no hand has answered yet. It may be waiting in a queue.";
      if (launcher.on_demand) finding = refuse("Its pod did not answer.");
      ++left;
      trial.adapters.machine().probe(
          machine, image, lifetime.guard([&, &launcher = launcher](const Result<>& probed) {
            finding = finding_of(probed, launcher);
            if (--left == 0) trial.loop.stop();
          }));
    }
  }
  if (left == 0) return findings;
  os::Timer timer{trial.loop};
  timer.start(patience, [&] { trial.loop.stop(); });
  trial.loop.run();
  return findings;
}

}  // namespace superagent::app
