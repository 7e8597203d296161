#include "patrol.hpp"

#include <sys/statvfs.h>

#include <algorithm>
#include <set>

namespace superagent::hand {
namespace {

constexpr auto killing_interval = 10ms;
constexpr auto busy_interval = 100ms;
constexpr auto idle_interval = 500ms;

}  // namespace

void Patrol::on_job_started() {
  if (!due_) disk_is_running_out();
  interval_ = busy_interval;
  due_ = std::min(due_.value_or(Clock::time_point::max()), Clock::now() + interval_);
}

int Patrol::milliseconds_to_wait() const {
  if (!due_) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*due_ - Clock::now());
  return static_cast<int>(std::max(left, 0ms).count());
}

bool Patrol::disk_is_running_out() {
  struct statvfs disk{};
  if (::statvfs(wire::tree_path, &disk) < 0) return false;
  const auto before = std::exchange(free_bytes_, disk.f_bavail * disk.f_frsize);
  return free_bytes_ < before && free_bytes_ < limits_.disk_reserve_mb << 20;
}

std::optional<std::string> Patrol::breach(const Family& family, bool disk_running_out) const {
  // The first of a family is its keeper.
  if (std::ssize(family) - 1 > limits_.processes) {
    return "killed for passing the limit of " + std::to_string(limits_.processes) + " processes";
  }
  if (uses_more_memory_than(family, limits_.memory_mb << 20)) {
    return "killed for passing the memory limit of " + std::to_string(limits_.memory_mb) + " MB";
  }
  if (disk_running_out) {
    return "killed because free disk space fell below the reserve of " +
           std::to_string(limits_.disk_reserve_mb) + " MB";
  }
  return std::nullopt;
}

void Patrol::look_if_due(Jobs& jobs) {
  if (milliseconds_to_wait() != 0) return;
  auto families = scan_families();
  const bool disk_running_out = disk_is_running_out();
  std::set<pid_t> keepers;
  std::set<pid_t> healthy;
  std::int64_t cpu_ticks = 0;
  bool ending = false;
  for (auto& [stream, job] : jobs) {
    if (job.keeper() == 0) continue;
    const auto& family = families[job.keeper()];
    for (const auto& process : family) cpu_ticks += process.cpu_ticks;
    if (const auto reason = breach(family, disk_running_out)) job.doom(*reason);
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
