#include "options.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "system.hpp"

namespace superagent::hand {
namespace {

using Fault = std::optional<std::string>;

constexpr wire::Limits default_limits{
    .memory_mb = 4096, .processes = 1024, .disk_reserve_mb = 1024};
constexpr std::size_t max_forwards = 200;
constexpr std::int64_t largest_limit = 1'000'000'000;

bool lies_in(const std::string& inner, const std::string& outer) {
  return outer == "/" || inner == outer || inner.starts_with(outer + "/");
}

bool overlap(const std::string& one, const std::string& other) {
  return lies_in(one, other) || lies_in(other, one);
}

// Empty if there is no such path.
std::string real_path(const std::string& path) {
  char resolved[PATH_MAX];
  return ::realpath(path.c_str(), resolved) != nullptr ? resolved : "";
}

// No shell expands "~" under srun, or after "=".
std::string absolute(std::string path, const std::string& home) {
  if (path == "~" || path.starts_with("~/")) path.replace(0, 1, home);
  if (!path.starts_with('/')) path = real_path(".") + "/" + path;
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::optional<std::int64_t> number_in(std::string_view text, std::int64_t least,
                                      std::int64_t most) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || number < least || number > most) return {};
  return number;
}

Fault read_limit(const std::string& text, std::int64_t least, std::optional<std::int64_t>& limit) {
  limit = number_in(text, least, largest_limit);
  return limit ? Fault{} : "needs a whole number from " + std::to_string(least) + " on";
}

Fault read_forward(const std::string& text, std::vector<Forward>& forwards) {
  const auto colon = text.find(':');
  const auto port = colon == text.npos ? 443 : number_in(text.substr(colon + 1), 1, 65535);
  auto host = text.substr(0, colon);
  for (char& letter : host) letter = static_cast<char>(std::tolower(letter));
  if (host == "localhost") host = "127.0.0.1";
  const bool is_address = host.find_first_not_of("0123456789.") == host.npos;
  if (!port || host.starts_with('-') || (is_address && host != "127.0.0.1") ||
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != host.npos) {
    return "needs a host's name or localhost, and perhaps a port, as in db.example.com:5432";
  }
  if (forwards.size() == max_forwards) return "is given more than 200 times";
  Forward added{host, *port, is_address ? host : "127.0.1." + std::to_string(forwards.size() + 1)};
  for (const auto& known : forwards) {
    if (known.host != host) continue;
    if (known.port == *port) return {};
    added.address = known.address;
  }
  forwards.push_back(added);
  return {};
}

Fault read_option(const std::string& name, const std::string& value, const std::string& home,
                  Options& options) {
  if (name == "--memory-mb") return read_limit(value, 16, options.memory_mb);
  if (name == "--processes") return read_limit(value, 4, options.processes);
  if (name == "--disk-reserve-mb") return read_limit(value, 0, options.disk_reserve_mb);
  if (name == "--network") return read_forward(value, options.network);
  if (name != "--root" && name != "--workspaces" && name != "--mount") return "is not an option";
  if (value.empty()) return "needs a path";
  const auto path = absolute(value, home);
  if (name == "--workspaces") make_parents(path + "/", 0700);
  const auto real = real_path(name == "--mount" ? path : path + "/");
  if (real.empty()) return with_errno("cannot use " + path);
  if (name == "--mount") {
    options.mounts.push_back({real, (path + "/").contains("./") ? real : path});
  } else if (!options.root.empty() || !options.workspaces.empty()) {
    return "comes after another --root or --workspaces";
  } else {
    (name == "--root" ? options.root : options.workspaces) = real;
  }
  return {};
}

Fault check_options(const Options& options) {
  if (options.root.empty() && options.workspaces.empty()) return "give --root or --workspaces";
  if (!options.root.empty() && !options.chore.empty()) return "--root takes no further words";
  const bool confines = options.read_only || !options.network.empty();
  if (options.root.empty() && (confines || options.writable_git || options.no_sandbox)) {
    return "--read-only, --writable-git, --network and --no-sandbox go only with --root";
  }
  if (options.no_sandbox && (confines || !options.mounts.empty())) {
    return "--read-only, --network and --mount need the sandbox";
  }
  return {};
}

// Keys that are not there yet count too, since a job could make an authorized_keys.
bool overlaps_keys(const std::string& path, const std::string& home) {
  const auto linked = real_path(home + "/.ssh");
  return overlap(path, real_path(home) + "/.ssh") || (!linked.empty() && overlap(path, linked));
}

// Started by root, the hand can show anyone's.
bool exposes_keys(const std::string& path, const std::string& home, const char* accounts) {
  struct stat status{};
  if (overlaps_keys(path, home) || (path + "/").contains("/.ssh/") ||
      ::lstat((path + "/.ssh").c_str(), &status) == 0) {
    return true;
  }
  ::stat(path.c_str(), &status);
  // A static program cannot ask the name service.
  const std::unique_ptr<FILE, int (*)(FILE*)> file{std::fopen(accounts, "re"), std::fclose};
  while (const passwd* account = file ? ::fgetpwent(file.get()) : nullptr) {
    const std::string theirs = account->pw_dir;
    const bool matters =
        account->pw_uid == status.st_uid || ::access((theirs + "/.ssh").c_str(), F_OK) == 0;
    if (matters && overlaps_keys(path, theirs)) return true;
  }
  return false;
}

Fault check_paths(const Options& options, const std::string& home, const char* accounts) {
  if (home.empty() && !options.root.empty()) return "HOME is not set";
  if (!options.root.empty() && exposes_keys(options.root, home, accounts)) {
    return "--root " + options.root + " would give away ~/.ssh; share a project's folder";
  }
  const auto& writable = options.root.empty() ? options.workspaces : options.root;
  if (!options.root.empty() && !options.read_only &&
      lies_in(real_path("/proc/self/exe"), writable)) {
    return "jobs could replace this program; install it outside " + writable;
  }
  if (!options.workspaces.empty() && lies_in(writable, "/usr")) return "all jobs see /usr";
  for (const auto& [source, target] : options.mounts) {
    if (exposes_keys(source, home, accounts))
      return "--mount " + target + " would give away ~/.ssh";
    // A job could put a link in its place, which the next start would follow.
    for (auto above = target; !above.empty(); above.resize(above.rfind('/'))) {
      if (lies_in(real_path(above), writable) || lies_in(writable, source) ||
          above == wire::tree_path) {
        return "--mount " + target + " overlaps the folder in which jobs work";
      }
    }
  }
  return {};
}

}  // namespace

std::expected<Options, std::string> parse_options(const std::vector<std::string>& words,
                                                  const std::string& home, const char* accounts) {
  Options options;
  const auto end = std::ranges::find(words, "--");
  if (end != words.end()) options.chore.assign(end + 1, words.end());
  for (auto word = words.begin(); word != end; ++word) {
    bool* flag = *word == "--read-only"      ? &options.read_only
                 : *word == "--writable-git" ? &options.writable_git
                 : *word == "--no-sandbox"   ? &options.no_sandbox
                                             : nullptr;
    if (flag != nullptr) {
      *flag = true;
      continue;
    }
    const auto equals = word->find('=');
    const auto name = word->substr(0, equals);
    const auto value = equals != word->npos ? word->substr(equals + 1)
                       : word + 1 != end    ? *++word
                                            : "";
    if (const auto fault = read_option(name, value, home, options)) {
      return std::unexpected{name + " " + *fault};
    }
  }
  if (const auto fault = check_options(options)) return std::unexpected{*fault};
  if (const auto fault = check_paths(options, home, accounts)) return std::unexpected{*fault};
  return options;
}

wire::Setup setup_for_sharing(const Options& options, const wire::Setup& asked) {
  return {.mounts = options.mounts,
          .limits = {options.memory_mb.value_or(default_limits.memory_mb),
                     options.processes.value_or(default_limits.processes),
                     options.disk_reserve_mb.value_or(default_limits.disk_reserve_mb)},
          .role = wire::shared_folder,
          .silence_ms = asked.silence_ms};
}

std::int64_t reserve_for_pool(const Options& options, const wire::Setup& asked) {
  return std::clamp(asked.limits.disk_reserve_mb, options.disk_reserve_mb.value_or(0),
                    largest_limit);
}

std::expected<wire::Setup, std::string> setup_for_pool(const Options& options,
                                                       const wire::Setup& asked) {
  for (const auto& wanted : asked.mounts) {
    const auto shows = [&](const wire::Mount& mount) {
      return lies_in(wanted.target, mount.target);
    };
    if (std::ranges::none_of(options.mounts, shows)) {
      return std::unexpected{"the repository's `mounts` need --mount " + wanted.target};
    }
  }
  const auto at_most = [](std::int64_t wanted, std::optional<std::int64_t> most) {
    return std::clamp<std::int64_t>(wanted, 1, most.value_or(INT_MAX));
  };
  return wire::Setup{.mounts = options.mounts,
                     .listeners = asked.listeners,
                     .limits = {at_most(asked.limits.memory_mb, options.memory_mb),
                                at_most(asked.limits.processes, options.processes),
                                reserve_for_pool(options, asked)},
                     .git_config = asked.git_config};
}

}  // namespace superagent::hand
