#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "daemon/state_dir.hpp"

namespace superagent::app {

// A record lock on an empty file. The kernel names its holder, so that name is never stale.
// The holder must not ask about its own file: closing any descriptor of it ends the lock.
class Presence {
 public:
  static Result<Presence> take(const std::filesystem::path& file);
  // Zero for a process that cannot be seen from this namespace.
  static std::optional<pid_t> holder(const std::filesystem::path& file);

 private:
  explicit Presence(os::Descriptor file) : file_{std::move(file)} {}
  os::Descriptor file_;
};

// Held by the daemon, and removed only when it is told to stop. One that is there but not held is
// what a crash leaves.
std::filesystem::path daemon_mark(const std::filesystem::path& state_dir);
void record_clean_stop(const std::filesystem::path& state_dir);

}  // namespace superagent::app
