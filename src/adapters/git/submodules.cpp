#include "submodules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "superagent/base/text.hpp"
#include "superagent/os/url.hpp"

namespace superagent::git {
namespace {

namespace fs = std::filesystem;

bool is_plain_name(const std::string& name) {
  return name.find_first_not_of('.') != name.npos &&
         lowercase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == name.npos;
}

// The path in "ssh://git@host:22/path", "git://host/path" or "git@host:path", if that is `host`.
std::string path_on(const std::string& host, std::string_view address) {
  const bool is_url = address.starts_with("ssh://") || address.starts_with("git://");
  if (is_url) address.remove_prefix(6);
  const auto end = address.find(is_url ? '/' : ':');
  if (end == address.npos) return {};
  const auto authority = address.substr(0, end);
  const auto named = os::parse_host(authority.substr(authority.rfind('@') + 1));
  return named && named->name == host ? std::string{address.substr(end + 1)} : "";
}

Result<std::optional<Remote>> locate_clone(const Remote& parent, const Submodule& submodule) {
  const fs::path top{parent.url};
  std::error_code missing;
  const auto modules = (fs::is_directory(top / ".git", missing) ? top / ".git" : top) / "modules";
  const auto parts = split(submodule.name, '/');
  const auto clone = modules / join(parts, "/");
  if (std::ranges::count(parts, "..") == 0 && fs::exists(clone / "HEAD", missing)) {
    return Remote{.repository = submodule.name, .url = clone};
  }
  if (os::parse_url(submodule.address)) return std::nullopt;
  return refuse("The local repository has no clone of it.",
                "Run `git submodule update --init --recursive` there.");
}

}  // namespace

std::vector<Submodule> parse_submodules(std::string_view config, std::string_view tree) {
  constexpr std::string_view section = "submodule.";
  constexpr std::string_view gitlink = "160000 commit ";
  std::map<std::string, std::map<std::string, std::string>> settings;
  for (const auto& entry : split(config, '\0')) {
    const auto key = entry.substr(0, entry.find('\n'));
    const auto dot = key.rfind('.');
    if (!key.starts_with(section) || dot < section.size() || key == entry) continue;
    settings[key.substr(section.size(), dot - section.size())][key.substr(dot + 1)] =
        entry.substr(key.size() + 1);
  }
  std::map<std::string, std::string> commits;
  for (const auto& entry : split(tree, '\0')) {
    if (!entry.starts_with(gitlink)) continue;
    const auto tab = entry.find('\t');
    commits[entry.substr(tab + 1)] = entry.substr(gitlink.size(), tab - gitlink.size());
  }
  std::vector<Submodule> found;
  for (auto& [name, keys] : settings) {
    const auto commit = commits.find(keys["path"]);
    if (commit == commits.end() || keys["update"] == "none") continue;
    found.push_back({name, commit->first, keys["url"], commit->second});
  }
  return found;
}

Result<std::optional<Remote>> locate(const Remote& parent, const Submodule& submodule) {
  const auto home = os::parse_url(parent.url);
  if (!home) return locate_clone(parent, submodule);
  // A forge's addresses end in OWNER/NAME.
  const auto own_name = parent.url.substr(parent.url.rfind('/', parent.url.rfind('/') - 1));
  const auto prefix = home->target.substr(0, home->target.size() - own_name.size());
  const std::string& address = submodule.address;
  std::string path;
  if (address.starts_with("./") || address.starts_with("../")) {
    path = (fs::path{own_name} / address).lexically_normal();
  } else if (const auto web = os::parse_url(address)) {
    if (web->host.entry() != home->host.entry() || !web->target.starts_with(prefix + "/"))
      return std::nullopt;
    path = web->target.substr(prefix.size());
  } else {
    path = path_on(home->host.name, address);
  }
  auto parts = split(path, '/');
  if (parts.size() == 2 && parts[1].ends_with(".git")) parts[1].resize(parts[1].size() - 4);
  if (parts.size() != 2 || !std::ranges::all_of(parts, is_plain_name)) {
    return refuse(fmt::format("Its address names no repository on {}.", home->host.name),
                  "Give it a relative or an https address in .gitmodules.");
  }
  const auto name = join(parts, "/");
  return Remote{.repository = name,
                .url = fmt::format(
                    "{}/{}.git", parent.url.substr(0, parent.url.size() - own_name.size()), name)};
}

}  // namespace superagent::git
