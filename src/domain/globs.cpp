#include "superagent/domain/globs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

using Names = std::vector<std::string>;

// A folder's own name may look like a pattern, such as "[id]".
bool name_matches(const std::string& pattern, const std::string& name) {
  return pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// Only the last `**` is ever tried again, so a glob with many takes no exponential time.
bool matches(const Names& glob, const Names& path) {
  std::size_t in_glob = 0;
  std::size_t in_path = 0;
  std::optional<std::pair<std::size_t, std::size_t>> after_stars;
  while (in_glob < glob.size()) {
    if (glob[in_glob] == "**") {
      after_stars = {++in_glob, in_path};
    } else if (in_path == path.size()) {
      return false;
    } else if (name_matches(glob[in_glob], path[in_path])) {
      ++in_glob;
      ++in_path;
    } else if (after_stars) {
      in_glob = after_stars->first;
      in_path = ++after_stars->second;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view path) {
  return matches(split(glob, '/'), split(path, '/'));
}

std::string clean_glob(std::string_view typed) {
  std::string glob{trim(typed)};
  std::ranges::replace(glob, '\\', '/');
  const bool is_name = glob.contains('*') && !glob.contains('/');
  while (glob.starts_with('/') || glob.starts_with("./")) glob.erase(0, glob.find('/') + 1);
  return is_name && glob != "**" ? "**/" + glob : glob;
}

}  // namespace superagent
