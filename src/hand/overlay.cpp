// The hand mounts overlays itself, since bubblewrap can do so only from version 0.11.
#include "overlay.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system.hpp"

namespace superagent::hand {
namespace {

void write_setting(const std::string& name, const std::string& value) {
  const Descriptor file{::open(("/proc/self/" + name).c_str(), O_WRONLY | O_CLOEXEC)};
  if (!write_all(file.get(), value)) die(with_errno("cannot write " + name));
}

// An ordinary user may mount only in a user namespace. That power ends with the next exec.
void enter_mount_namespace() {
  if (::unshare(CLONE_NEWNS) < 0) {
    const auto user = std::to_string(::geteuid());
    const auto group = std::to_string(::getegid());
    require(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "make a user namespace for an overlay");
    write_setting("uid_map", user + " " + user + " 1");
    write_setting("setgroups", "deny");
    write_setting("gid_map", group + " " + group + " 1");
  }
  require(::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr), "make mounts private");
}

// Over `upper` itself. The paths are relative, so that no comma or colon needs escaping.
void mount_overlay(const std::string& lower, const std::string& upper,
                   const std::string& more_options = "") {
  const auto work = "overlay/work-" + upper.substr(upper.rfind('/') + 1);
  for (const auto& folder : {upper, work}) make_parents(folder + "/", 0755);
  // Without an index, the folders may be moved to another disk.
  const auto options = "userxattr,index=off,lowerdir=" + lower + ",upperdir=" + upper +
                       ",workdir=" + work + more_options;
  require(::mount("overlay", upper.c_str(), "overlay", MS_NOSUID | MS_NODEV, options.c_str()),
          "mount the workspace over its snapshot");
}

}  // namespace

void mount_snapshot(const std::string& workspace) {
  struct stat link{};
  if (workspace.empty() || ::lstat((workspace + "/snapshot").c_str(), &link) < 0) return;
  require(::chdir(workspace.c_str()), "enter " + workspace);
  enter_mount_namespace();
  for (const std::string part : {"tree", "home", "tmp"}) mount_overlay("snapshot/" + part, part);
  require(::chdir("/"), "leave " + workspace);
}

void try_overlay(const std::string& workspace) {
  require(::chdir(workspace.c_str()), "enter " + workspace);
  make_parents("overlay/lower/outer/inner/", 0755);
  enter_mount_namespace();
  // Else its end would wait until the whole disk is flushed.
  mount_overlay("overlay/lower", "overlay/upper", ",volatile");
  // A filesystem without extended attributes is accepted, and fails only here.
  require(::rmdir("overlay/upper/outer/inner"), "remove a folder");
  require(::mkdir("overlay/upper/outer/inner", 0755), "replace a folder");
}

}  // namespace superagent::hand
