#include "patrol.hpp"

#include <algorithm>
#include <set>

namespace superagent::hand {
namespace {

constexpr auto killing_interval = 10ms;
constexpr auto busy_interval = 100ms;
constexpr auto idle_interval = 500ms;
// Going through every open descriptor costs too much for each look.
constexpr auto files_interval = 1s;
// A service and a job may each use their whole limit.
constexpr std::int64_t job_limits_in_a_sandbox = 2;

}  // namespace

void Patrol::on_job_started() {
  if (!due_) disk_.reset();
  interval_ = busy_interval;
  due_ = std::min(due_.value_or(Clock::time_point::max()), Clock::now() + interval_);
}

int Patrol::milliseconds_to_wait() const {
  if (!due_) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*due_ - Clock::now());
  return static_cast<int>(std::max(left, 0ms).count());
}

std::optional<std::string> Patrol::breach(const Family& family) {
  // The first of a family is its keeper.
  if (std::ssize(family) - 1 > limits_.processes) {
    return "killed for passing the limit of " + std::to_string(limits_.processes) + " processes";
  }
  if (disk_.blames(family)) {
    return "killed because free disk space fell below the reserve of " +
           std::to_string(limits_.disk_reserve_mb) + " MB";
  }
  return std::nullopt;
}

void Patrol::limit_memory(Jobs& jobs, std::map<pid_t, Family>& families) {
  struct Use {
    Job* job;
    std::int64_t in_files;
    std::int64_t bytes;
  };
  const bool with_files = Clock::now() >= files_due_;
  if (with_files) files_due_ = Clock::now() + files_interval;
  const auto job_limit = limits_.memory_mb << 20;
  const auto sandbox_limit = job_limits_in_a_sandbox * job_limit;
  std::vector<Use> uses;
  std::int64_t total = 0;
  for (auto& [stream, job] : jobs) {
    if (job.keeper() == 0 || job.ending()) continue;
    const auto& family = families[job.keeper()];
    const auto in_files = with_files ? memory_file_bytes_of(family) : 0;
    total += uses.emplace_back(&job, in_files, in_files + resident_bytes_of(family)).bytes;
  }
  if (total <= job_limit) return;

  // The true size is slow to read, so it replaces the upper bound only where that is too high.
  for (auto& use : uses) {
    if (use.bytes <= job_limit && total <= sandbox_limit) continue;
    total -= use.bytes;
    use.bytes = memory_bytes_of(families[use.job->keeper()], use.in_files);
    total += use.bytes;
  }
  std::ranges::sort(uses, std::greater{}, &Use::bytes);
  for (const auto& use : uses) {
    if (use.bytes > job_limit) {
      use.job->doom("killed for passing the memory limit of " + std::to_string(limits_.memory_mb) +
                    " MB");
    } else if (total > sandbox_limit) {
      use.job->doom("killed as the largest job when the sandbox passed its memory limit of " +
                    std::to_string(sandbox_limit >> 20) + " MB");
    }
    total -= use.bytes;
  }
}

void Patrol::look_if_due(Jobs& jobs) {
  if (milliseconds_to_wait() != 0) return;
  auto families = scan_families();
  disk_.look();
  limit_memory(jobs, families);
  std::set<pid_t> keepers;
  std::set<pid_t> healthy;
  std::int64_t cpu_ticks = 0;
  bool ending = false;
  for (auto& [stream, job] : jobs) {
    if (job.keeper() == 0) continue;
    const auto& family = families[job.keeper()];
    for (const auto& process : family) cpu_ticks += process.cpu_ticks;
    if (const auto reason = breach(family)) job.doom(*reason);
    job.discard_late_output();
    keepers.insert(job.keeper());
    if (!job.doomed()) healthy.insert(job.keeper());
    ending = ending || job.ending();
  }
  // A family without a keeper has escaped from its job.
  if (families.size() > healthy.size()) {
    kill_families([&](pid_t head) { return !healthy.contains(head); },
                  [&](pid_t head) { return keepers.contains(head); });
    ending = true;
  }

  const bool busy = std::exchange(cpu_ticks_, cpu_ticks) != cpu_ticks;
  interval_ = busy ? busy_interval : std::clamp(2 * interval_, busy_interval, idle_interval);
  due_ = Clock::now() + (ending ? killing_interval : interval_);
  if (families.empty()) due_.reset();
}

}  // namespace superagent::hand
