#include "processes.hpp"

#include <dirent.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "system.hpp"

namespace superagent::hand {
namespace {

std::string read_proc(pid_t id, const char* file) {
  return read_path("/proc/" + std::to_string(id) + "/" + file);
}

std::optional<Process> examine(pid_t id) {
  const auto stat = read_proc(id, "stat");
  const auto name_end = stat.rfind(')');
  if (name_end == stat.npos) return std::nullopt;
  Process process{.id = id};
  long ticks[4]{};
  long pages = 0;
  // The fields are those of proc_pid_stat(5), from the third on.
  const int fields = std::sscanf(
      stat.c_str() + name_end + 1,
      " %*c %d %d %*s %*s %*s %*s %*s %*s %*s %*s %ld %ld %ld %ld %*s %*s %*s %*s %*s %*s %ld",
      &process.parent, &process.group, &ticks[0], &ticks[1], &ticks[2], &ticks[3], &pages);
  if (fields != 7) return std::nullopt;
  process.cpu_ticks = ticks[0] + ticks[1] + ticks[2] + ticks[3];
  process.resident_bytes = pages * ::getpagesize();
  return process;
}

std::multimap<pid_t, Process> scan_by_parent() {
  DIR* folder = ::opendir("/proc");
  if (folder == nullptr) die(with_errno("cannot list processes"));
  std::multimap<pid_t, Process> children;
  while (const dirent* entry = ::readdir(folder)) {
    const pid_t id = std::atoi(entry->d_name);
    if (id <= 1) continue;
    if (const auto process = examine(id)) children.emplace(process->parent, *process);
  }
  ::closedir(folder);
  return children;
}

std::int64_t proportional_bytes(const Process& process) {
  const auto rollup = read_proc(process.id, "smaps_rollup");
  std::int64_t kilobytes = 0;
  for (const std::string_view label : {"Pss_Anon:", "Pss_Shmem:"}) {
    const auto place = rollup.find(label);
    // It has either ended or hidden its maps.
    if (place == rollup.npos) return examine(process.id).value_or(Process{}).resident_bytes;
    kilobytes += std::atoll(rollup.c_str() + place + label.size());
  }
  return kilobytes << 10;
}

}  // namespace

std::map<pid_t, Family> scan_families() {
  const auto children = scan_by_parent();
  const auto add_children = [&](pid_t parent, Family& family) {
    const auto [first, last] = children.equal_range(parent);
    for (auto child = first; child != last; ++child) family.push_back(child->second);
  };
  Family heads;
  add_children(1, heads);
  std::map<pid_t, Family> families;
  for (const auto& head : heads) {
    auto& family = families[head.id] = {head};
    for (std::size_t next = 0; next < family.size(); ++next) add_children(family[next].id, family);
  }
  return families;
}

bool uses_more_memory_than(const Family& family, std::int64_t bytes) {
  // The resident size is cheap to read and never too low.
  std::int64_t total = 0;
  for (const auto& process : family) total += process.resident_bytes;
  if (total <= bytes) return false;
  total = 0;
  for (const auto& process : family) total += proportional_bytes(process);
  return total > bytes;
}

void signal_family(const Family& family, int signal, pid_t spared) {
  // A signal to a group also reaches members that were born after the scan.
  std::set<pid_t> targets;
  for (const auto& process : family) {
    if (process.id == spared) continue;
    targets.insert(process.group > 1 && process.group != spared ? -process.group : process.id);
  }
  for (const pid_t target : targets) ::kill(target, signal);
}

void kill_families(const std::function<bool(pid_t)>& is_doomed,
                   const std::function<bool(pid_t)>& is_spared) {
  // Freezes them until no new one appears, so that none takes the place of one just killed.
  std::map<pid_t, Family> doomed;
  std::set<pid_t> frozen;
  for (int round = 0; round < 10; ++round) {
    const auto known = frozen.size();
    doomed = scan_families();
    std::erase_if(doomed, [&](const auto& entry) { return !is_doomed(entry.first); });
    for (const auto& [head, family] : doomed) {
      signal_family(family, SIGSTOP, is_spared(head) ? head : 0);
      for (const auto& process : family) frozen.insert(process.id);
    }
    if (frozen.size() == known) break;
  }
  for (const auto& [head, family] : doomed) {
    signal_family(family, SIGKILL, is_spared(head) ? head : 0);
    ::kill(head, SIGCONT);
  }
}

}  // namespace superagent::hand
