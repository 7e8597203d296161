#include "git_guard.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>

#include "system.hpp"

namespace superagent::hand {
namespace {

constexpr int max_depth = 64;
constexpr std::size_t max_binds = 800;

[[noreturn]] void give_up(const std::string& cause) {
  die("cannot protect each .git, as " + cause +
      "; share less, or give --read-only or --writable-git");
}

struct stat status_of(int folder, const char* name) {
  struct stat status{};
  ::fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW);
  return status;
}

// A bare repository, or what a .git file leads to.
bool is_git_folder(int folder) {
  const auto has = [&](const char* name) { return status_of(folder, name).st_mode != 0; };
  return has("HEAD") && (has("commondir") || (has("objects") && has("refs")));
}

void add_read_only(const std::string& target, int descriptor, std::vector<Bind>& binds) {
  binds.push_back({.target = target, .descriptor = descriptor});
  if (binds.size() > max_binds) give_up("there are too many");
}

// Goes by descriptors, because another sandbox's job may be changing the paths meanwhile.
void guard_below(int folder, const std::string& target, int depth, std::vector<Bind>& binds) {
  if (depth > max_depth) give_up(target + " is nested too deeply");
  const std::unique_ptr<DIR, int (*)(DIR*)> entries{::fdopendir(::dup(folder)), ::closedir};
  if (!entries) give_up(with_errno(target + " cannot be listed"));
  while (const dirent* entry = ::readdir(entries.get())) {
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    const auto path = target + "/" + name;
    if (name == ".git") {
      const int git = ::openat(folder, ".git", O_PATH | O_NOFOLLOW);
      if (git < 0 || S_ISLNK(status_of(folder, ".git").st_mode))
        give_up(path + " is a link or hidden");
      add_read_only(path, git, binds);
      continue;
    }
    if (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) continue;
    Descriptor inner{::openat(folder, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW)};
    if (!inner) {
      // A job can open again what the user has closed, but not another user's folder.
      const bool gone = errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
      const bool foreign = errno == EACCES && ::faccessat(folder, ".", X_OK, 0) == 0 &&
                           status_of(folder, name.c_str()).st_uid != ::getuid();
      if (gone || foreign) continue;
      give_up(path + " cannot be read");
    }
    if (is_git_folder(inner.get())) {
      add_read_only(path, inner.release(), binds);
      continue;
    }
    const auto before = std::ssize(binds);
    guard_below(inner.get(), path, depth + 1, binds);
    if (std::ssize(binds) == before) continue;
    binds.insert(binds.begin() + before,
                 {.target = path, .writable = true, .descriptor = inner.release()});
  }
}

}  // namespace

void guard_repositories(Bind folder, std::vector<Bind>& binds) {
  const Descriptor top{
      require(::open(folder.source.c_str(), O_RDONLY | O_DIRECTORY), "read the folder")};
  if (is_git_folder(top.get())) give_up("the folder itself is one");
  guard_below(top.get(), folder.target, 0, binds);
}

}  // namespace superagent::hand
