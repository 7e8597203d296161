#include "privileges.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "system.hpp"

namespace superagent::hand {
namespace {

// Debian reserves this number, so no account has it. Other daemons share "nobody".
constexpr uid_t unprivileged_id = 65533;

// Under `unshare -r` an ordinary user is called root, and has no other user to become.
bool is_real_root() {
  if (::geteuid() != 0) return false;
  unsigned outside = 0;
  unsigned count = 0;
  std::sscanf(read_path("/proc/self/uid_map").c_str(), "%*u %u %u", &outside, &count);
  return outside == 0 || count != 1;
}

void stage(std::vector<Bind>& binds) {
  require(::unshare(CLONE_NEWNS), "make a mount namespace");
  require(::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr), "make mounts private");
  // Opened first, because the staging area may cover them.
  std::vector<Descriptor> sources;
  for (const auto& bind : binds) {
    sources.emplace_back(
        require(::open(bind.source.c_str(), O_PATH | O_CLOEXEC), "open " + bind.source));
  }
  require(::mount("tmpfs", "/tmp", "tmpfs", MS_NOSUID, "mode=755,size=64k"), "mount a tmpfs");
  for (std::size_t index = 0; index < binds.size(); ++index) {
    const auto source = "/proc/self/fd/" + std::to_string(sources[index].get());
    const auto staged = "/tmp/" + std::to_string(index);
    struct stat status{};
    require(::fstat(sources[index].get(), &status), "examine " + binds[index].source);
    require(S_ISDIR(status.st_mode) ? ::mkdir(staged.c_str(), 0755)
                                    : ::mknod(staged.c_str(), S_IFREG | 0644, 0),
            "make " + staged);
    require(::mount(source.c_str(), staged.c_str(), nullptr, MS_BIND | MS_REC, nullptr),
            "mount " + binds[index].source);
    binds[index].source = staged;
  }
}

}  // namespace

void leave_root(std::vector<Bind>& binds, const std::string& shared_folder) {
  if (!is_real_root()) return;
  struct stat owner{};
  if (!shared_folder.empty()) require(::stat(shared_folder.c_str(), &owner), "examine the folder");
  for (const auto& bind : binds) {
    if (!bind.writable || !shared_folder.empty()) continue;
    require(::lchown(bind.source.c_str(), unprivileged_id, unprivileged_id),
            "hand over " + bind.source);
  }
  stage(binds);
  require(::setgroups(0, nullptr), "leave root's groups");
  require(::setgid(owner.st_gid != 0 ? owner.st_gid : unprivileged_id), "leave the group root");
  require(::setuid(owner.st_uid != 0 ? owner.st_uid : unprivileged_id), "leave the user root");
}

}  // namespace superagent::hand
