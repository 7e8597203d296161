#include "doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "machine_checks.hpp"
#include "model_checks.hpp"
#include "recipe_check.hpp"
#include "render.hpp"
#include "superagent/adapters/machine/images.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/config/lookup.hpp"
#include "superagent/app/state/own_store.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/placement.hpp"
#include "superagent/os/process.hpp"
#include "tool_checks.hpp"
#include "trial.hpp"

namespace superagent::app {
namespace {

using Answer = Result<std::string>;

class Findings {
 public:
  explicit Findings(bool as_json) : as_json_{as_json} {}

  // Says whether it passed.
  bool add(const std::string& subject, const Answer& answer, bool is_warning = false) {
    const auto text = log::redact(answer ? *answer : answer.error().cause);
    const auto remedy = answer ? "" : answer.error().remedy;
    all_.push_back(
        {{"subject", subject}, {"ok", answer.has_value()}, {"text", text}, {"remedy", remedy}});
    if (is_warning) all_.back()["warning"] = warned_ = true;
    failures_ += answer ? 0 : 1;
    if (as_json_) return answer.has_value();
    print(fmt::format("{:<5} {}: {}",
                      is_warning ? "WARN"
                      : answer   ? "ok"
                                 : "FAIL",
                      subject, text),
          is_warning ? Colour::yellow
          : answer   ? Colour::none
                     : Colour::red);
    if (!remedy.empty()) print("      " + remedy);
    return answer.has_value();
  }

  Exit finish() const {
    if (as_json_) {
      print_json(all_);
    } else if (failures_ == 0 && warned_) {
      print("\nNothing failed, but see the warning.", Colour::yellow);
    } else if (failures_ == 0) {
      print("\nAll is well.", Colour::green);
    } else {
      print(fmt::format("\n{} of {} checks failed.", failures_, all_.size()), Colour::red);
    }
    return failures_ == 0 ? Exit::fine : Exit::setup_incomplete;
  }

 private:
  bool as_json_;
  Json all_ = Json::array();
  int failures_ = 0;
  bool warned_ = false;
};

Answer check_state_dir(const Config& config) {
  if (auto ready = prepare_state_dir(config.state_dir); !ready)
    return std::unexpected{ready.error()};
  const auto store = read_own_store(config.state_dir);
  if (!store) return std::unexpected{store.error()};
  if (auto whole = (*store)->check_integrity(); !whole) return std::unexpected{whole.error()};
  const auto free_mb = static_cast<std::int64_t>(space(config.state_dir).available >> 20);
  const auto text = fmt::format("{} has {} MB free.", config.state_dir.string(), free_mb);
  if (free_mb >= config.machine.disk_reserve_mb) return text;
  return refuse(text, "No job runs below workers.disk_reserve_mb. Free some space.");
}

// The first line that git prints.
Answer ask_git(Trial& trial, std::vector<std::string> arguments, std::string remedy) {
  arguments.insert(arguments.begin(), "git");
  const auto exit = wait_for<os::Exit>(
      trial.loop, [&](auto done) { os::run(trial.loop, {.arguments = arguments}, {}, done); });
  if (exit && exit->ok()) return first_words(exit->output, 200);
  return refuse(exit ? first_words(exit->errors, 300) : exit.error().cause, std::move(remedy));
}

void check_git(Trial& trial, const Config& config, Findings& findings) {
  if (!findings.add("git", ask_git(trial, {"--version"}, "Install git."))) return;
  for (const auto& [name, path] : config.local_repositories) {
    findings.add("local " + name,
                 ask_git(trial, {"-C", path, "log", "-1", "--no-show-signature", "--format=at %h"},
                         "List a git repository that has a commit."));
  }
}

void check_sources(Trial& trial, const Config&, Findings& findings) {
  const auto diagnose = [&](auto& source) {
    if (trial.interrupted) return;
    const auto found = wait_for<std::vector<Source::Finding>>(
        trial.loop, [&](auto done) { source.diagnose(done); });
    if (!found) return;
    for (const auto& finding : *found) findings.add(finding.subject, finding.result);
  };
  for (const ActiveForge& forge : trial.adapters.forges()) diagnose(*forge.source);
  for (const auto& entry : trial.adapters.sources()) diagnose(*entry.second);
}

void check_tools(Trial& trial, const Config& config, Findings& findings) {
  for (const auto& found : try_tool_servers(trial, config))
    findings.add(found.subject, found.result);
}

// After the sources, which by then know their repositories and channels.
void check_alert_thread(Trial& trial, const Config& config, Findings& findings) {
  const auto& address = config.watchdog.alert_thread;
  if (address.empty()) return;
  std::vector<Channel*> channels;
  for (const auto& forge : trial.adapters.forges()) channels.push_back(&forge.source->channel());
  for (const auto& entry : trial.adapters.sources()) channels.push_back(entry.second->channel());
  const auto leads_there = [&](Channel* channel) { return channel && channel->thread_at(address); };
  // Of "owner/*" only one repository has been read.
  const auto may_hold = [&](const std::string& name) {
    return name.ends_with("/*") &&
           lowercase(address).contains("/" + name.substr(0, name.size() - 1));
  };
  const bool known = std::ranges::any_of(channels, leads_there) ||
                     std::ranges::any_of(forge_repositories(config), may_hold);
  // An id or a key may name a thread that only the store knows.
  if (!known && !address.contains("://")) return;
  findings.add("alerts",
               known ? Answer{"They go to " + address}
                     : refuse(address + " is in no repository or channel that could be reached.",
                              "Correct `watchdog.alert_thread`."));
}

void check_sandbox(Trial& trial, const Config& config, Findings& findings) {
  if (!works_locally(config.settings)) return;
  const auto works = wait_for(
      trial.loop, [&](auto done) { machine::check_sandbox(trial.loop, trial.options, done); });
  findings.add("sandbox", works ? Answer{"It starts."} : std::unexpected{works.error()});
  // A sandbox sees the host's /usr, and not the daemon's PATH.
  const bool has_ripgrep =
      std::filesystem::exists("/usr/bin/rg") || std::filesystem::exists("/usr/local/bin/rg");
  findings.add("ripgrep", has_ripgrep ? Answer{"Workers can search with it."}
                                      : refuse("There is no rg under /usr.", "Install ripgrep."));
}

void check_machines(Trial& trial, const Config& config, Findings& findings) {
  for (const auto& [name, found] : try_machines(trial, config.settings))
    findings.add("machine " + name, found);
}

void check_images(Trial&, const Config& config, Findings& findings) {
  bool uses = false;
  bool may_build = false;
  for (const auto& [name, settings] : config.settings.repositories) {
    if (!settings.runs_on.empty()) continue;
    uses |= machine::uses_images(settings.recipe);
    may_build |= !settings.recipe.devcontainer.empty();
  }
  if (!uses) return;
  const auto pulls = machine::check_image_programs(/*builds=*/false);
  const auto builds = machine::check_image_programs(may_build);
  std::string text = "They can be pulled.";
  if (!builds) text += " But no Dockerfile can be built. " + builds.error().remedy;
  findings.add("images", pulls ? Answer{text} : std::unexpected{builds.error()});
}

void check_models(Trial& trial, const Config& config, Findings& findings) {
  try_models(trial, config, [&](const auto& found) { findings.add(found.subject, found.result); });
}

void try_recipe(Trial& trial, const Config& config, const std::string& repository,
                Findings& findings) {
  const auto checkout = trial.checkout(repository);
  if (checkout) print_note("Running prepare, services, test and lint in a sandbox ...");
  const auto check = !checkout ? std::unexpected{checkout.error()}
                               : wait_for<RecipeCheck>(trial.loop, [&](auto done) {
                                   check_recipe(trial.adapters.machine(), repository, *checkout,
                                                config.settings.of(repository).recipe, JobId{1},
                                                done, pods_for(config, repository));
                                 });
  if (!check) {
    findings.add(repository, std::unexpected{check.error()});
  } else if (check->verdict == RecipeCheck::Verdict::fails) {
    findings.add(repository, refuse(check->text, remedy_for(repository, check->outcome)));
  } else {
    findings.add(repository, check->text, check->verdict != RecipeCheck::Verdict::passes);
  }
}

Result<Exit> examine(Invocation& invocation) {
  std::string repository;
  if (invocation.has("REPO")) {
    const auto name = known_repository(*invocation.config, invocation["REPO"]);
    if (!name) return complain(Exit::bad_usage, name.error());
    repository = *name;
  }
  return run_doctor(*invocation.config, repository, invocation.has("--json"));
}

}  // namespace

std::string remedy_for(const std::string& repository, const JobOutcome& outcome) {
  const auto section = fmt::format("[repositories.\"{}\"]", repository);
  std::vector<std::string> remedies;
  if (!outcome.refused_hosts.empty()) {
    remedies.push_back(fmt::format("The proxy refused {}: add what is needed to `network` in {}.",
                                   join(outcome.refused_hosts, ", "), section));
  }
  if (outcome.exit_code == 127 || outcome.output.contains(": not found") ||
      outcome.output.contains("command not found")) {
    remedies.push_back(fmt::format(
        "A program is missing. The sandbox sees only /usr, or its image: install it there, or add "
        "its folder to `mounts`, and to PATH in `env`, in {}.",
        section));
  }
  if (remedies.empty()) remedies.push_back(fmt::format("Correct the recipe in {}.", section));
  return fmt::format("{} Or `superagent setup {}` has a worker find a recipe.", join(remedies, " "),
                     repository);
}

Result<Exit> run_doctor(Config config, const std::string& repository, bool as_json) {
  Findings findings{as_json};
  findings.add("config", config.file.string());
  for (const auto& error : load_secrets(config)) findings.add("secret", std::unexpected{error});
  if (!findings.add("state", check_state_dir(config))) return findings.finish();

  // So that a pod which waits gives its reason while somebody is still looking.
  for (auto& [name, launcher] : config.machine.launchers) {
    if (launcher.on_demand)
      launcher.start_timeout = std::min<Duration>(launcher.start_timeout, 45s);
  }
  Trial trial{config};
  for (const auto check : {check_git, check_sources, check_alert_thread, check_tools, check_sandbox,
                           check_machines, check_images, check_models}) {
    if (!trial.interrupted) check(trial, config, findings);
  }
  if (!repository.empty() && !trial.interrupted) try_recipe(trial, config, repository, findings);
  if (trial.interrupted) return refuse("Interrupted.");
  return findings.finish();
}

Commands commands::doctor() {
  return {{.name = "doctor",
           .summary = "Check each dependency and name the remedy",
           .parameters = {{"REPO", Takes::optional, "Also run its prepare, services, test and lint",
                           Offer::repositories},
                          json_flag},
           .examples = {"superagent doctor", "superagent doctor acme/widgets"},
           .run = examine,
           .needs = Needs::config}};
}

}  // namespace superagent::app
