#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "superagent/domain/trigger.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent {

// What happens to inferred triggers.
BOOST_DEFINE_ENUM_CLASS(Mode, off, observe, auto_)

// A field that is left out matches all.
struct Rule {
  std::optional<std::string> source;
  std::optional<TriggerKind> kind;
  std::optional<std::string> sender;  // "allowed", "stranger", "bot" or a login.
  std::optional<bool> mention;
  Standing standing = Standing::ignore;
};

struct Policy {
  Mode mode = Mode::observe;
  std::vector<Rule> rules;  // The first match wins, ahead of the defaults.
};

// US dollars per million tokens.
struct Prices {
  double input = 0;
  double cached = 0;
  double output = 0;
};

// What the engine knows of a model.
struct ModelTraits {
  std::int64_t context_tokens = 128'000;
  bool patches = false;        // It was trained to edit files with `apply_patch`.
  double cached_weight = 0.1;  // The price of a cached input token, as a share of a fresh one's.
  double write_weight = 1;     // The same of a token that is written to the cache.
  // How long the provider keeps a prompt after its last use, if that is known.
  std::optional<Duration> cache_life;
  // Of a named model.
  std::string description;
  bool when_stuck = false;

  std::string name;  // The provider's.
};

struct RepositorySettings {
  Policy policy;
  Recipe recipe;
  std::string audience;      // Empty: "public" or "team", as the repository is.
  std::string instructions;  // The operator's, for workers.
  std::vector<std::string> protected_paths{".github/workflows/", ".github/actions/"};
  std::vector<std::string> secret_fixtures;  // Paths at which keys and tokens may be published.
  std::vector<std::string> test_paths;       // Globs. If empty, the usual names.
  bool draft_until_green = false;
  bool merge = false;
  int merge_max_lines = 200;
  std::string base_branch;  // If empty, the default branch.
  std::string branch_prefix = "agent/";
  bool sign_off = false;
  std::vector<std::string> runs_on;  // Labels of pool machines. If empty, the daemon's own machine.
  std::string agent;                 // A key of Ports::agents. If empty, our own worker.
  bool review_pulls = false;         // Every new pull request is reviewed unasked.
  int review_rounds = 2;
  bool request_reviews = true;
  bool resolve_threads = false;
};

struct Budget {
  std::int64_t ticket_requests = 300;
  std::int64_t daily_tokens = 100'000'000;
  std::optional<double> ticket_usd;
  std::optional<double> daily_usd;
  std::optional<double> monthly_usd;
  int daily_silent_tickets = 10;
};

struct ConfiguredSchedule {
  std::string name;
  std::string cron;
  std::string time_zone = "UTC";
  std::string text;
  std::string repository;  // Optional.
};

// The operator's Markdown, added to the built-in prompts.
struct Prompts {
  std::string team;                           // For the Router and workers.
  std::string policy;                         // For the Router: which inferred work to take up.
  std::map<std::string, std::string> styles;  // For the Router, by source.
};

// Another computer: someone's own, which jobs visit, or one of the pool, which holds workspaces.
struct MachineSettings {
  std::string description;          // For workers.
  std::vector<Account> allow;       // Whose requests may visit it.
  int slots = 0;                    // Above zero for one of the pool.
  std::vector<std::string> labels;  // Its name is one too.

  bool in_pool() const { return slots > 0; }
};

// How long what has ended is kept.
struct Retention {
  Duration history = 90 * 24h;  // Triggers that led to nothing, and transcripts.
  Duration outputs = 7 * 24h;   // Whole job outputs; their heads and tails are history.
  Duration work = 14 * 24h;     // Unpublished commits and uncommitted files.
};

// The part of the config that the engine reads.
struct Settings {
  ModelTraits router_model;
  ModelTraits worker_model;
  std::optional<ModelTraits> reviewer_model;        // If it is not the worker's.
  std::map<std::string, ModelTraits> named_models;  // That a ticket may have in the worker's place.
  RepositorySettings defaults;
  // By lower-case name or "owner/*". Each is complete: the defaults are already merged in.
  std::map<std::string, RepositorySettings> repositories;
  int max_workers = 8;  // On the daemon's own machine.
  std::map<std::string, MachineSettings> machines;
  int subagent_depth = 2;
  int max_subagents = 8;      // Of one ticket, at once.
  std::vector<Skill> skills;  // The operator's.
  Duration inline_wait = 10min;
  Duration evict_after = 24h;  // How long a waiting ticket keeps a fully published workspace.
  int review_bot_rounds = 3;
  Budget budget;
  std::vector<ConfiguredSchedule> schedules;
  Prompts prompts;
  std::map<std::string, std::vector<Account>> people;  // By lower-case name.
  Retention retention;
  Duration retry_base = 1000ms;
  Duration settle = 5000ms;

  const RepositorySettings& of(const std::string& repository) const;
  // The name in `people` of this account's owner, or else "source:login" in lower case.
  std::string person(const std::string& source, const std::string& login) const;
};

}  // namespace superagent
