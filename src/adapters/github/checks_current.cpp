// Which of a commit's checks count. Each run of a workflow has a suite of its own, old suites stay
// on the commit, and a run that is queued has no jobs yet.

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

#include "checks.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

using enum Check::State;
using JobsBySuite = std::map<std::int64_t, std::vector<Check>>;

// GitHub does not say what a check is for, so its name has to.
bool is_for_a_person(const Check& check) {
  static const std::set<std::string> of_people{
      "cla",     "clabot",   "classistant", "claassistant", "easycla",   "label",      "labels",
      "approve", "approved", "approval",    "approvals",    "approvers", "pullapprove"};
  static const std::set<std::string> of_code{"build", "lint", "test", "tests"};
  auto name = lowercase(check.name);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  const auto words = split(name, ' ');
  const auto has_any = [&](const std::set<std::string>& among) {
    return std::ranges::any_of(words, [&](const auto& word) { return among.contains(word); });
  };
  return has_any(of_people) && !has_any(of_code);
}

// These events run labelers and review bots. The first checks out the base, not the change.
bool tests_nothing(const Check& run) {
  return run.event == "pull_request_target" || run.event.starts_with("pull_request_review") ||
         run.event == "dynamic";
}

std::vector<Check> jobs_of(const Check& run, JobsBySuite& listed) {
  auto jobs = std::move(listed[run.suite]);
  listed.erase(run.suite);
  const bool shown =
      run.state == passed ? !jobs.empty() : std::ranges::count(jobs, run.state, &Check::state) > 0;
  if (!shown) jobs.push_back(run);
  if (tests_nothing(run)) std::erase_if(jobs, [](const Check& job) { return job.state == passed; });
  return jobs;
}

// A run that is cancelled also lists, as cancelled at once, the jobs that it might have skipped.
bool was_wanted(const Check& job) {
  if (job.run_id == 0) return false;
  return job.state == red || job.state == passed ||
         (job.state == cancelled && job.ended_at - job.started_at > 1s);
}

// Adds what counts of the runs of one workflow for one event. The newest has the last word, but
// only on the jobs that it ran: one for an edited title may have cancelled the tests, and then
// skipped them.
void add_runs(std::vector<Check> runs, JobsBySuite& listed, std::vector<Check>& checks) {
  std::ranges::sort(runs, std::greater{}, [](const Check& run) {
    return std::tuple{run.state != skipped, run.started_at, run.workflow_run};
  });
  const Check& newest = runs.front();
  std::set<std::string> ran;
  for (const Check& run : runs) {
    auto jobs = jobs_of(run, listed);
    const auto is_superseded = [&](const Check& job) {
      if (&run == &newest || job.state == pending) return false;
      return !was_wanted(job) || newest.state == pending || newest.state == held ||
             ran.contains(job.name);
    };
    std::erase_if(jobs, is_superseded);
    for (Check& job : jobs) {
      if (job.state != skipped) ran.insert(job.name);
      checks.push_back(std::move(job));
    }
  }
}

}  // namespace

std::vector<Check> Checks::current() const {
  const std::vector<Check> none;
  JobsBySuite listed;
  for (const Check& job : runs.entries.value_or(none)) listed[job.suite].push_back(job);
  std::map<std::pair<std::int64_t, std::string>, std::vector<Check>> by_workflow;
  for (const Check& run : workflows.entries.value_or(none)) {
    by_workflow[{run.workflow, run.event}].push_back(run);
  }

  std::vector<Check> checks = statuses.entries.value_or(none);
  for (auto& [_, alike] : by_workflow) add_runs(std::move(alike), listed, checks);
  for (auto& [_, others] : listed) std::ranges::move(others, std::back_inserter(checks));

  for (Check& check : checks) {
    // A job of Actions that is pending is at work. Another service may stay so until it is content.
    const bool waits = check.state == red || (check.state == pending && !check.of_actions);
    if (waits && is_for_a_person(check)) check.state = held;
  }
  std::erase_if(checks,
                [](const Check& check) { return check.state == passed && is_for_a_person(check); });
  return checks;
}

std::vector<Check> Checks::in_state(Check::State state) const {
  auto found = current();
  std::erase_if(found, [&](const Check& check) { return check.state != state; });
  return found;
}

}  // namespace superagent::github
