#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"

// What `admit` lets through, as functions of git's output. Refusals are written for the worker.
namespace superagent::git {

inline constexpr std::uintmax_t max_bundle_mib = 64;
// These four count only the agent's own unpublished commits.
inline constexpr std::size_t max_commits = 200;
inline constexpr std::size_t max_files = 5000;
inline constexpr std::uintmax_t max_file_mib = 10;
inline constexpr std::uintmax_t max_total_mib = 50;

// A path, for a refusal.
std::string shown(std::string_view path);

// The pack inside a bundle file. The header, with its ref names, is skipped unread.
Result<std::string> read_pack(const std::string& bundle);

// Also true of a protected path's parent, which git lists only if it is a file, link or submodule.
bool is_protected(std::string_view path, const std::vector<std::string>& protected_paths);

// What a path becomes. Mode and id are zeros if it is deleted.
struct Change {
  std::string path;
  std::string mode;
  std::string id;

  auto operator<=>(const Change&) const = default;
};

struct CommitsChange {
  std::string commit;
  Change change;  // Only its path, if it is against several parents.
};

// `log` comes from `git log --format=%H --raw -z --no-renames --no-abbrev`.
std::vector<CommitsChange> parse_log(std::string_view log);
Result<> check_paths(std::string_view log, const std::vector<std::string>& protected_paths,
                     const std::set<Change>& exempt = {});

// `diff` comes from `git diff --raw -z --no-renames --no-abbrev`.
std::vector<Change> parse_changes(std::string_view diff);
// `changes` are what a pull request would gain against `base`.
Result<> check_paths(const std::set<Change>& changes, const std::string& base,
                     const std::vector<std::string>& protected_paths);

// `objects` has a line "TYPE SIZE PATH" for each new object.
Result<> check_size(std::string_view objects);

std::unexpected<Error> too_large(std::string_view cause);

}  // namespace superagent::git
