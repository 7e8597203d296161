#include "daemon/presence.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace superagent::app {
namespace {

struct flock whole_file() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET}; }

}  // namespace

Result<Presence> Presence::take(const std::filesystem::path& file) {
  os::Descriptor opened{open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  auto lock = whole_file();
  if (opened.number() >= 0 && fcntl(opened.number(), F_SETLK, &lock) == 0) {
    return Presence{std::move(opened)};
  }
  return refuse(fmt::format("Cannot lock {}: {}.", file.string(), std::strerror(errno)));
}

std::optional<pid_t> Presence::holder(const std::filesystem::path& file) {
  const os::Descriptor opened{open(file.c_str(), O_RDONLY | O_CLOEXEC)};
  auto lock = whole_file();
  if (fcntl(opened.number(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return std::nullopt;
  return std::max(lock.l_pid, 0);
}

std::filesystem::path daemon_mark(const std::filesystem::path& state_dir) {
  return state_dir / "running";
}

void record_clean_stop(const std::filesystem::path& state_dir) {
  unlink(daemon_mark(state_dir).c_str());
}

}  // namespace superagent::app
