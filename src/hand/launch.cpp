// Builds bubblewrap's command line and executes it.
#include <fcntl.h>
#include <glob.h>
#include <linux/keyctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "call_filter.hpp"
#include "git_guard.hpp"
#include "host_programs.hpp"
#include "image_root.hpp"
#include "modes.hpp"
#include "network_monitor.hpp"
#include "overlay.hpp"
#include "privileges.hpp"
#include "superagent/wire/messages.hpp"
#include "system.hpp"
#include "system_files.hpp"

namespace superagent::hand {
namespace {

// Settings below /usr that can hold a registry's token.
constexpr const char* emptied_files[] = {"/usr/etc/npmrc", "/usr/local/etc/npmrc", "/usr/pip.conf",
                                         "/usr/local/pip.conf"};

const std::pair<const char*, std::string_view> own_files[] = {
    {"/etc/passwd",
     "sandbox:x:1000:1000::/home/sandbox:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n"},
    {"/etc/group", "sandbox:x:1000:\nnogroup:x:65534:\n"},
    {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
    // Chromium's own sandbox needs a user namespace, and it would log at length that D-Bus is
    // absent.
    {"/etc/chromium.d/sandbox",
     "CHROMIUM_FLAGS=\"$CHROMIUM_FLAGS --no-sandbox --disable-dev-shm-usage --log-level=3\"\n"},
};

std::vector<Bind> binds_of(const wire::Setup& setup) {
  std::vector<Bind> binds{{link_target("/proc/self/exe"), wire::hand_path}};
  if (!setup.image.folder.empty()) binds.push_back({setup.image.folder, wire::image_path});
  const auto add_writable = [&](const std::string& name, const std::string& target) {
    const auto source = setup.directory + name;
    make_parents(source + "/", 0700);
    require(::chmod(source.c_str(), 0755), "make " + source);
    binds.push_back({source, target, true});
  };
  if (!setup.directory.empty()) {
    for (const auto& target : setup.image.writable) {
      add_writable("/volumes/" + std::to_string(binds.size()), target);
    }
    add_writable("/tree", wire::tree_path);
    add_writable("/home", wire::home_path);
    add_writable("/tmp", "/tmp");
  }
  for (const auto& mount : setup.mounts) {
    require(::access(mount.source.c_str(), F_OK), "mount " + mount.source);
    binds.push_back({mount.source, mount.target});
  }
  return binds;
}

// bubblewrap makes mount points by path, and must not follow a link that a job left on the way.
// So where a mount lies in a writable folder, a tmpfs covers the first step. Gives those places.
std::vector<std::string> clear_mount_points(const std::vector<Bind>& binds) {
  std::vector<std::string> covers;
  for (const auto& folder : binds) {
    for (const auto& bind : binds) {
      if (!folder.writable || !bind.target.starts_with(folder.target + "/")) continue;
      const auto step = bind.target.substr(0, bind.target.find('/', folder.target.size() + 1));
      ::unlink((folder.source + step.substr(folder.target.size())).c_str());
      if (step != bind.target && !std::ranges::count(covers, step)) covers.push_back(step);
    }
  }
  return covers;
}

using Files = std::map<std::string, std::string>;

Files files_of(const wire::Setup& setup, const Options& options) {
  Files files{std::begin(own_files), std::end(own_files)};
  // In a shared folder git-lfs could not write to .git.
  files["/etc/gitconfig"] = system_git_config(setup, options.root.empty());
  auto& hosts = files["/etc/hosts"] = "127.0.0.1 localhost sandbox\n::1 ip6-localhost\n";
  hosts += setup.hosts;
  for (const auto& forward : options.network) {
    if (forward.host != forward.address) hosts += forward.address + " " + forward.host + "\n";
  }
  if (!setup.image.folder.empty()) files["/etc/resolv.conf"] = "";
  if (setup.emulates_root) files["/etc/passwd"] += "root:x:0:0::/home/sandbox:/bin/bash\n";
  return files;
}

class CommandLine {
 public:
  void add(const std::vector<std::string>& words) {
    words_.insert(words_.end(), words.begin(), words.end());
  }

  void add_tmpfs(const std::string& path, std::int64_t megabytes) {
    add({"--size", std::to_string(megabytes << 20), "--tmpfs", path});
  }

  void add_system(const Files& files) {
    add({"--ro-bind", "/usr", "/usr"});
    for (const char* path : emptied_files) {
      struct stat status{};
      if (::lstat(path, &status) < 0 || !S_ISREG(status.st_mode)) continue;
      add({"--ro-bind-data", pass(""), path});
    }
    for (const char* path : {"/bin", "/sbin", "/lib", "/lib32", "/lib64"}) {
      if (const auto target = link_target(path); !target.empty()) {
        add({"--symlink", target, path});
      } else {
        add({"--ro-bind-try", path, path});
      }
    }
    glob_t found{};
    ::glob(system_files, GLOB_BRACE, nullptr, &found);
    for (std::size_t index = 0; index < found.gl_pathc; ++index) {
      add({"--ro-bind-try", found.gl_pathv[index], found.gl_pathv[index]});
    }
    ::globfree(&found);
    for (const auto& [path, content] : files) add({"--file", pass(content), path});
    add({"--symlink", "../tmp", "/var/tmp", "--symlink", "../run", "/var/run"});
  }

  // Gives the words that must follow all mounts.
  std::vector<std::string> add_image(const std::vector<Bind>& binds, const Files& files) {
    std::vector<MountPoint> points{{"/.superagent"}, {"/dev"},          {"/proc"},        {"/run"},
                                   {"/tmp"},         {wire::home_path}, {wire::tree_path}};
    for (const auto& [path, content] : files) points.push_back({path, false});
    for (const auto& bind : binds) {
      struct stat status{};
      ::stat(bind.source.c_str(), &status);
      points.push_back({bind.target, S_ISDIR(status.st_mode)});
    }
    auto root =
        show_image(std::ranges::find(binds, wire::image_path, &Bind::target)->source, points);
    add(root.before_mounts);
    add(show_host_programs());
    return root.after_mounts;
  }

  void add_kernel() {
    add({"--proc", "/proc", "--dev", "/dev"});
    // buildah covers it again, which it could not do to the deleted file of --ro-bind-data.
    if (::access("/proc/keys", F_OK) == 0) add({"--dev-bind", "/dev/null", "/proc/keys"});
    add_tmpfs("/dev/shm", 512);
    add_tmpfs("/run", 16);
  }

  void add_binds(const std::vector<Bind>& binds, const std::vector<std::string>& covers) {
    for (const auto& bind : binds) {
      if (bind.writable) add_bind("--bind", bind);
    }
    for (const auto& path : covers) add_tmpfs(path, 1);
    for (const auto& bind : binds) {
      if (!bind.writable) add_bind("--ro-bind", bind);
    }
    for (const auto& path : covers) add({"--remount-ro", path});
  }

  // The number of a descriptor from which the next program can read `content`.
  static std::string pass(std::string_view content) {
    return std::to_string(require(memory_file(content).release(), "make a file in memory"));
  }

  const std::vector<std::string>& words() const { return words_; }

 private:
  void add_bind(const std::string& option, const Bind& bind) {
    if (bind.descriptor < 0) return add({option, bind.source, bind.target});
    add({option + "-fd", std::to_string(bind.descriptor), bind.target});
  }

  std::vector<std::string> words_{"bwrap"};
};

// Resets what a process inherits besides descriptors and its environment.
void reset_inherited_state() {
  ::umask(022);
  ::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);
  // Should the machine run out of memory, the kernel takes a job and not the daemon.
  write_all(Descriptor{::open("/proc/self/oom_score_adj", O_WRONLY)}.get(), "500");
}

// bubblewrap does it through this file, which some containers lack or protect.
bool can_forbid_user_namespaces() {
  struct statvfs mount{};
  return ::statvfs("/proc/sys/user/max_user_namespaces", &mount) == 0 &&
         (mount.f_flag & ST_RDONLY) == 0;
}

}  // namespace

std::string system_git_config(const wire::Setup& setup, bool with_lfs) {
  // The mirror belongs to the daemon's user.
  auto config = "[safe]\n\tdirectory = *\n" + setup.git_config;
  if (with_lfs && ::access("/usr/bin/git-lfs", X_OK) == 0) {
    config +=
        "[filter \"lfs\"]\n\tprocess = git-lfs filter-process\n\trequired = true\n"
        "[lfs]\n\tskipdownloaderrors = true\n[lfs \"transfer\"]\n\tmaxretries = 1\n";
  }
  return config;
}

void launch(const wire::Setup& setup, const Options& options) {
  reset_inherited_state();
  mount_snapshot(setup.directory);
  auto binds = binds_of(setup);
  const auto covers = clear_mount_points(binds);
  const bool shares = !options.root.empty();
  if (shares) binds.push_back({options.root, wire::tree_path, !options.read_only});
  leave_root(binds, options.root);
  const auto socket_helper = start_socket_helper(options.network, !setup.hosts.empty());
  if (shares && !options.read_only && !options.writable_git)
    guard_repositories(binds.back(), binds);

  CommandLine line;
  // As process 1 the hand cannot be signalled from inside, and takes everything with it.
  line.add({"--unshare-all", "--unshare-user", "--as-pid-1", "--die-with-parent", "--new-session"});
  line.add({"--clearenv", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"});
  line.add({"--hostname", "sandbox", "--chdir", "/", "--dir", wire::tree_path});
  // In a user namespace of its own, a job could mount a tmpfs of any size.
  if (!setup.emulates_root && can_forbid_user_namespaces()) line.add({"--disable-userns"});
  line.add({"--seccomp", std::to_string(call_filter(shares, setup.emulates_root).release())});
  // buildah shows it to a Dockerfile's steps.
  if (setup.emulates_root) line.add({"--dir", "/sys"});
  const auto files = files_of(setup, options);
  const bool has_image = !setup.image.folder.empty();
  const auto after_mounts = has_image ? line.add_image(binds, files) : std::vector<std::string>{};
  if (!has_image) line.add_system(files);
  line.add_kernel();
  if (shares) {
    for (const char* path : {wire::home_path, "/tmp"})
      line.add_tmpfs(path, setup.limits.memory_mb / 4);
  }
  line.add_binds(binds, covers);
  if (has_image) {
    for (const auto& [path, text] : files)
      line.add({"--ro-bind-data", CommandLine::pass(text), path});
  }
  line.add(after_mounts);
  line.add({"--remount-ro", "/dev", "--remount-ro", "/"});
  auto inside = setup;
  inside.directory.clear();
  inside.mounts.clear();
  line.add({wire::hand_path, "serve", CommandLine::pass(wire::encode(inside)),
            std::to_string(socket_helper.get())});
  execute(line.words());
}

}  // namespace superagent::hand
