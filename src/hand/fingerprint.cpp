// Tells cheaply whether a step has changed the workspace. No write, rename or chmod spares a ctime.
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ranges>
#include <unordered_set>

#include "modes.hpp"
#include "superagent/wire/instance.hpp"
#include "system.hpp"

namespace superagent::hand {

int print_fingerprint() {
  const auto listing = read_path(wire::ignored_list_path);
  // The first is what saving the work itself writes.
  std::unordered_set<std::string_view> ignored{".git/superagent-paths"};
  for (const auto entry : std::views::split(listing, '\0')) {
    const std::string_view path{entry.begin(), entry.end()};
    ignored.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
  }
  const std::vector<std::string> roots{"."};
  FTS* walk = ::fts_open(pointers_to(roots).data(), FTS_PHYSICAL, nullptr);
  if (walk == nullptr) die(with_errno("cannot read the workspace"));
  std::size_t sum = 0;
  while (FTSENT* entry = ::fts_read(walk)) {
    if (entry->fts_level == 0 || entry->fts_info == FTS_DP) continue;
    const auto path = std::string_view{entry->fts_path}.substr(2);
    if (ignored.contains(path)) {
      ::fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_NS) {
      const struct stat& status = *entry->fts_statp;
      const std::vector<std::int64_t> marks{status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                                            status.st_size};
      sum += std::hash<std::string>{}(wire::encode(marks).append(path));
    }
  }
  ::fts_close(walk);
  return write_all(STDOUT_FILENO, std::to_string(sum)) ? 0 : 1;
}

}  // namespace superagent::hand
