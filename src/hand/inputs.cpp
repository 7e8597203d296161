#include "inputs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <initializer_list>

#include "system.hpp"

namespace superagent::hand {
namespace {

constexpr int max_links = 40;

bool lies_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool lies_in_any(std::string_view path, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](auto folder) { return lies_in(path, folder); });
}

std::string_view parent_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return path.substr(0, slash == path.npos ? 0 : slash);
}

// What git looks at to find the repository and its settings, as when hooks are installed.
bool is_same_in_every_commit(std::string_view path) {
  return path == ".git" || path == ".git/objects" || path == ".git/refs" ||
         path.starts_with(".git/config") ||
         lies_in_any(path, {".git/HEAD", ".git/commondir", ".git/hooks"});
}

std::string state_of(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) < 0) return {};
  if (S_ISLNK(status.st_mode)) return "link to " + link_target(path);
  // Some files of /etc are written at each start, and the linker's cache at each installation.
  if (!S_ISREG(status.st_mode) || lies_in_any(path, {"/etc", "/var/cache"})) return "there";
  // The sandbox covers some files with empty ones, which are new at each start.
  if (status.st_size == 0) return "empty";
  return std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
}

std::string_view take_until(char end, std::string_view& text) {
  const auto first = text.substr(0, text.find(end));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

}  // namespace

bool Inputs::are_touched_by(std::string_view changes) const {
  const auto has = [](const auto& paths, std::string_view path) {
    return std::binary_search(paths.begin(), paths.end(), path);
  };
  while (!changes.empty()) {
    const auto header = take_until('\0', changes);
    const auto path = take_until('\0', changes);
    // It decides how other files are checked out.
    if (path.substr(path.rfind('/') + 1) == ".gitattributes" || has(moved, path)) return true;
    // What changed in the folder has entries of its own.
    if (header.starts_with(":040000 040000")) continue;
    if (has(named, path) || (!header.ends_with('M') && has(listed, parent_of(path)))) return true;
  }
  return false;
}

bool Inputs::has_same_system() const {
  return std::ranges::all_of(
      system, [](const Stamp& stamp) { return state_of(stamp.path) == stamp.state; });
}

InputRecorder::InputRecorder(std::string checkout) : checkout_{std::move(checkout)}, folders_{""} {
  namespace fs = std::filesystem;
  for (fs::recursive_directory_iterator entry{checkout_}; entry != end(entry); ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else if (!entry->is_symlink() && entry->is_directory()) {
      folders_.insert(entry->path().string().substr(checkout_.size() + 1));
    }
  }
}

void InputRecorder::note(const std::string& path, Use use, int process) {
  std::string reached;
  std::string unwalked = path;
  int links = 0;
  for (std::string_view rest = unwalked; !rest.empty();) {
    const auto name = take_until('/', rest);
    if (name == "..") reached.resize(parent_of(reached).size());
    if (name.empty() || name == "." || name == "..") continue;
    const bool is_self = reached == "/proc" && (name == "self" || name == "thread-self");
    reached.append("/").append(is_self ? std::to_string(process) : std::string{name});
    visit(reached, Use::name);
    const auto target = link_target(reached);
    if (target.empty() && errno == EINVAL) continue;
    if (target.empty() || ++links > max_links) return;
    reached.resize(target.starts_with('/') ? 0 : parent_of(reached).size());
    rest = unwalked = target + "/" + std::string{rest};
  }
  if (use != Use::name) visit(reached, use);
}

void InputRecorder::visit(const std::string& path, Use use) {
  if (!lies_in(path, checkout_)) {
    if (lies_in(path, wire::mirror_path)) whole_commit_ = true;
    if (!lies_in_any(path, {"/proc", "/dev", "/run", "/tmp", wire::home_path, "/.superagent"})) {
      system_.insert(path);
    }
    return;
  }
  const auto inner = std::string_view{path}.substr(std::min(path.size(), checkout_.size() + 1));
  if (lies_in(inner, ".git")) {
    whole_commit_ |= (use == Use::move && inner == ".git") || !is_same_in_every_commit(inner);
    return;
  }
  // A commit that adds anything deeper also adds a folder that was named on the way.
  if (!folders_.contains(parent_of(inner))) return;
  (use == Use::name ? named_ : use == Use::list ? listed_ : moved_).emplace(inner);
}

Inputs InputRecorder::inputs() const {
  Inputs inputs{whole_commit_,
                {named_.begin(), named_.end()},
                {listed_.begin(), listed_.end()},
                {moved_.begin(), moved_.end()}};
  for (const auto& path : system_) inputs.system.push_back({path, state_of(path)});
  return inputs;
}

}  // namespace superagent::hand
