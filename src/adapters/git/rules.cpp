#include "rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_named_changes = 10;

}  // namespace

std::string shown(std::string_view path) { return first_words(log::redact(valid_utf8(path)), 200); }

std::unexpected<Error> too_large(std::string_view cause) {
  return refuse(
      fmt::format("{} One publish may add {} commits, {} files, {} MiB a file and {} MiB in all.",
                  cause, max_commits, max_files, max_file_mib, max_total_mib),
      "Rewrite your unpublished commits (`git reset --soft` to the last published commit, then "
      "commit again) without build output, dependencies or data, and publish again. Deleting a "
      "file in a later commit is not enough.");
}

Result<std::string> read_pack(const std::string& bundle) {
  std::error_code error;
  const auto size = std::filesystem::file_size(bundle, error);
  if (error) return refuse("The bundle of your commits is gone.", "Publish again.");
  if (size > max_bundle_mib << 20) {
    return too_large(fmt::format("Your commits take more than {} MiB packed.", max_bundle_mib));
  }
  std::string bytes(size, '\0');
  std::ifstream{bundle, std::ios::binary}.read(bytes.data(), std::ssize(bytes));
  const auto header_end = bytes.find("\n\nPACK");
  if (header_end == std::string::npos) {
    return refuse("The workspace did not give a git bundle.", "Publish again.");
  }
  bytes.erase(0, header_end + 2);
  return bytes;
}

bool is_protected(std::string_view path, const std::vector<std::string>& protected_paths) {
  const auto changed = lowercase(path) + "/";
  return std::ranges::any_of(protected_paths, [&](std::string_view written) {
    if (written.empty()) return false;
    if (written.starts_with("./")) written.remove_prefix(1);
    if (written.starts_with('/')) written.remove_prefix(1);
    const auto prefix = lowercase(written);
    return changed.starts_with(prefix) || prefix.starts_with(changed);
  });
}

std::vector<CommitsChange> parse_log(std::string_view log) {
  std::vector<CommitsChange> changes;
  std::string commit;
  const auto fields = split(log, '\0');
  for (auto field = fields.begin(); field != fields.end(); ++field) {
    const auto heading = trim(*field);
    if (!heading.starts_with(':')) {
      commit = heading.substr(0, 40);
    } else if (++field == fields.end()) {
      break;
    } else if (const auto words = split(heading, ' '); words.size() == 5) {
      changes.push_back({commit, {*field, words[1], words[3]}});
    } else {
      changes.push_back({commit, {*field}});
    }
  }
  return changes;
}

Result<> check_paths(std::string_view log, const std::vector<std::string>& protected_paths,
                     const std::set<Change>& exempt) {
  std::vector<std::string> offences;
  for (const auto& [commit, change] : parse_log(log)) {
    if (offences.size() == max_named_changes) break;
    if (!is_protected(change.path, protected_paths) || exempt.contains(change)) continue;
    offences.push_back(fmt::format("{} in commit {}", shown(change.path), head(commit, 12)));
  }
  if (offences.empty()) return {};
  return refuse(
      fmt::format("Protected paths ({}) cannot be changed: {}.", join(protected_paths, ", "),
                  join(offences, "; ")),
      "Rewrite your unpublished commits so that none of them touches these paths, and publish "
      "again; a later commit that undoes the change is not enough, and a merge must leave them as "
      "git merged them from one side. If the change is needed, describe it in your report for a "
      "person to make.");
}

std::vector<Change> parse_changes(std::string_view diff) {
  const auto fields = split(diff, '\0');
  std::vector<Change> changes;
  for (std::size_t index = 0; index + 1 < fields.size(); index += 2) {
    // ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS"
    const auto words = split(fields[index], ' ');
    changes.push_back({fields[index + 1], words.at(1), words.at(3)});
  }
  return changes;
}

Result<> check_paths(const std::set<Change>& changes, const std::string& base,
                     const std::vector<std::string>& protected_paths) {
  std::vector<std::string> offences;
  for (const auto& change : changes) {
    if (offences.size() == max_named_changes) break;
    if (is_protected(change.path, protected_paths)) offences.push_back(shown(change.path));
  }
  if (offences.empty()) return {};
  return refuse(
      fmt::format("Protected paths ({}) cannot be changed, and through another branch's commits "
                  "your pull request would change {} against origin/{}.",
                  join(protected_paths, ", "), join(offences, ", "), base),
      fmt::format("Rewrite your unpublished commits without that branch, and publish again. You "
                  "may merge origin/{}, and cherry-pick commits that leave these paths alone. If "
                  "the change is needed, describe it in your report for a person to make.",
                  base));
}

Result<> check_size(std::string_view objects) {
  std::size_t commits = 0;
  std::size_t files = 0;
  std::uintmax_t total = 0;
  for (const auto& line : split(objects, '\n')) {
    std::string type;
    std::uintmax_t size = 0;
    std::string path;
    std::istringstream fields{line};
    std::getline(fields >> type >> size >> std::ws, path);
    if (size > max_file_mib << 20) {
      return too_large(fmt::format("{} is too large ({} bytes).",
                                   path.empty() ? "A " + type : shown(path), size));
    }
    if (type == "commit") ++commits;
    if (type == "blob") ++files;
    total += size;
  }
  if (commits > max_commits) return too_large(fmt::format("You have {} new commits.", commits));
  if (files > max_files) return too_large(fmt::format("Your commits add {} files.", files));
  if (total > max_total_mib << 20) {
    return too_large(fmt::format("Your commits add {} bytes.", total));
  }
  return {};
}

}  // namespace superagent::git
