#include "finder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "recipe_text.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/wait_for.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/changed_tests.hpp"
#include "superagent/domain/references.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::app::backtest {
namespace {

constexpr int searched_commits = 2000;
// Older commits are no more likely to build.
constexpr int max_broken_in_a_row = 10;
constexpr std::size_t max_patch_bytes = 100'000;
constexpr std::size_t max_issue_bytes = 20'000;

constexpr auto too_large = "changed too much";

const char* fault_of(Fitness fitness) {
  switch (fitness) {
    case Fitness::passes_before:
      return "had tests that also pass without the fix";
    case Fitness::flaky:
      return "had flaky tests";
    case Fitness::fails_after:
      return "had tests that fail here even with the fix";
    case Fitness::not_built:
      return "could not be set up here";
    case Fitness::fit:
    case Fitness::needs_new_names:
      break;
  }
  return "";
}

bool is_broken(Fitness fitness) {
  return fitness == Fitness::fails_after || fitness == Fitness::not_built;
}

}  // namespace

Finder::Finder(Trial& trial, History& history, Grader& grader, const Variant& variant,
               std::filesystem::path cache, int jobs)
    : trial_{trial},
      history_{history},
      grader_{grader},
      repository_{variant.config.settings.repositories.begin()->first},
      settings_{variant.settings()},
      cache_file_{std::move(cache)},
      jobs_{static_cast<std::size_t>(jobs)},
      cache_(parse_json(read_text_file(cache_file_).value_or(""))) {
  if (!cache_.is_object()) cache_ = Json::object();
}

std::string Finder::key_of(const Task& task) const {
  return digest(task.commit + join(task.tests, "\n") + recipe_table("", settings_.recipe));
}

Result<> Finder::read_change(Task& task) {
  const auto change = history_.change_of(task);
  if (!change && change.error().kind != ErrorKind::too_large)
    return std::unexpected{change.error()};
  if (!change) {
    task.unscorable = too_large;
    return {};
  }
  for (const FileDiff& file : change->files) task.patch += file.patch;
  const ChangedTests tests = tests_of(*change, settings_.test_paths);
  task.tests = tests.paths;
  task.unscorable = tests.paths.empty()                   ? "changed no test file"
                    : !tests.has_other_code               ? "changed only tests"
                    : task.patch.size() > max_patch_bytes ? too_large
                                                          : "";
  return {};
}

void Finder::note(Task& task, const Screening& screening) {
  task.unscorable = fault_of(screening.fitness);
  task.needs_new_names = screening.fitness == Fitness::needs_new_names;
  broken_in_a_row_ = is_broken(screening.fitness) ? broken_in_a_row_ + 1 : 0;
  // A failure may be the machine's or the network's, until another commit has passed.
  if (screening.fitness != Fitness::not_built) doubtful_[key_of(task)] = name_of(screening.fitness);
  if (!is_broken(screening.fitness)) cache_.update(std::exchange(doubtful_, Json::object()));
  print_note(fmt::format("{} {}: {}", task.label(), task.title,
                         task.unscorable.empty() ? "usable" : task.unscorable));
  if (!screening.output.empty() && !std::exchange(has_shown_output_, true))
    print_note(fmt::format("Its output ends:\n{}\n", trim(tail(screening.output, 800))));
}

// Side by side.
Result<> Finder::screen(std::vector<Task>& tasks) {
  CheckoutRequest request{.repository = repository_};
  std::vector<Task*> unknown;
  for (Task& task : tasks) {
    if (!task.unscorable.empty()) continue;
    request.revisions.insert(request.revisions.end(), {task.parent, task.commit});
    const auto known = parse_enum<Fitness>(string_at(cache_, key_of(task)));
    known ? note(task, {*known}) : unknown.push_back(&task);
  }
  if (request.revisions.empty()) return {};
  // For their submodules and LFS files.
  if (const auto fetched = trial_.fetch(request); !fetched) return std::unexpected{fetched.error()};
  if (unknown.empty()) return replace_file(cache_file_, dump_json(cache_));
  const Lifetime lifetime;
  auto left = unknown.size();
  const auto screened = wait_for(trial_.loop, [&](const Done<>& done) {
    for (Task* task : unknown) {
      grader_.screen(*task, lifetime.guard(then(done, [&, task, done](const Screening& screening) {
        note(*task, screening);
        if (--left == 0) done({});
      })));
    }
  });
  const auto kept = replace_file(cache_file_, dump_json(cache_));
  return screened ? kept : screened;
}

Result<> Finder::read_issue(Task& task) {
  Tracker* tracker = trial_.adapters.forge_of(repository_).tracker();
  auto numbers = issues_closed_by(task.text, repository_);
  numbers.push_back(pull_merged_by(task.text));
  if (!tracker || numbers.front() == 0) return {};
  const auto issue = wait_for<std::string>(trial_.loop, [&](auto done) {
    tracker->read_issue_at(repository_, numbers.front(), task.begun_at, done);
  });
  if (!issue) return std::unexpected{issue.error()};
  if (issue->empty()) return {};
  task.text = clip(trim(*issue), max_issue_bytes);
  task.origin = Origin::issue;
  return {};
}

Result<std::vector<Task>> Finder::in_history(int wanted, const std::string& newest) {
  auto commits = history_.commits(searched_commits);
  if (!commits) return commits;
  std::vector<Task> found;
  auto next = std::ranges::find(*commits, newest, &Task::id);
  if (next == commits->end()) next = commits->begin();
  while (std::ssize(found) < wanted && next != commits->end() &&
         broken_in_a_row_ < max_broken_in_a_row) {
    std::vector<Task> batch;
    for (; next != commits->end() && batch.size() < std::min(jobs_, wanted - found.size());
         ++next) {
      Task task = *next;
      auto read = read_change(task);
      if (read && task.unscorable.empty()) read = history_.read_messages(task);
      if (!read) return std::unexpected{read.error()};
      task.unscorable.empty() ? batch.push_back(std::move(task))
                              : void(++skipped_[task.unscorable]);
    }
    if (auto screened = screen(batch); !screened) return std::unexpected{screened.error()};
    for (Task& task : batch) {
      task.unscorable.empty() ? found.push_back(std::move(task))
                              : void(++skipped_[task.unscorable]);
    }
  }
  for (Task& task : found) {
    if (auto read = read_issue(task); !read) return std::unexpected{read.error()};
  }
  return found;
}

Result<std::optional<Task>> Finder::task_of(const Json& instance) {
  const auto text = string_at(instance, "problem_statement");
  Task task{.id = string_at(instance, "instance_id"),
            .parent = lowercase(string_at(instance, "base_commit")),
            .title = first_words(text.substr(0, text.find('\n')), 100),
            .text = text,
            .origin = Origin::file};
  const auto commit = [&](const std::vector<std::string>& patches) {
    return history_.commit_patches(task.parent, patches).value_or("");
  };
  if (commit({}).empty()) return std::nullopt;
  const auto tests = string_at(instance, "test_patch");
  const auto only_tests = history_.change_of({.commit = commit({tests}), .parent = task.parent});
  task.commit = commit({string_at(instance, "patch"), tests});
  if (task.commit.empty() || !only_tests || only_tests->files.empty()) {
    task.unscorable = "had no fix and tests that apply";
    return task;
  }
  if (auto read = read_change(task); !read) return std::unexpected{read.error()};
  task.unscorable.clear();
  task.tests.clear();
  for (const FileDiff& file : only_tests->files) task.tests.push_back(file.path);
  return task;
}

Result<std::vector<Task>> Finder::among(const std::vector<Json>& instances, int wanted) {
  std::vector<Task> found;
  for (auto next = instances.begin(); next != instances.end() && std::ssize(found) < wanted;) {
    std::vector<Task> batch;
    for (; next != instances.end() && batch.size() < std::min(jobs_, wanted - found.size());
         ++next) {
      const auto task = task_of(*next);
      if (trial_.interrupted) return refuse(interrupted_cause);
      if (!task) return std::unexpected{task.error()};
      *task ? batch.push_back(**task)
            : void(++skipped_["began at a commit that this repository lacks"]);
    }
    if (auto screened = screen(batch); !screened) return std::unexpected{screened.error()};
    std::ranges::move(batch, std::back_inserter(found));
  }
  return found;
}

}  // namespace superagent::app::backtest
