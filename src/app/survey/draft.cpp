#include "draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "host.hpp"
#include "superagent/base/text.hpp"

namespace superagent::survey {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& inner, const fs::path& outer) {
  const auto way = inner.lexically_relative(outer);
  return !way.empty() && *way.begin() != "..";
}

bool is_private(const fs::path& folder) {
  std::error_code ignored;
  const auto real = fs::weakly_canonical(folder, ignored);
  const auto holds = [&](const char* name) { return fs::exists(real / name, ignored); };
  const auto covers = [&](const char* name) {
    return lies_in(fs::weakly_canonical(home() / name, ignored), real);
  };
  return std::ranges::any_of(std::array{".cargo", ".config", ".local/share", ".local/state"},
                             covers) ||
         std::ranges::any_of(std::array{".npmrc", ".netrc", ".pypirc", ".ssh", "credentials.toml"},
                             holds);
}

void add_commands(Words& steps, const Project& project, const Words& commands) {
  if (commands.empty()) return;
  const auto chain = join(commands, " && ");
  if (project.folder.empty()) return steps.push_back(chain);
  steps.push_back(fmt::format("(cd {} && {})", shell_word("./" + project.folder), chain));
}

}  // namespace

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view{"-_./:@=+,"}.contains(static_cast<char>(c));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

// Not Boost.URL: people put passwords that RFC 3986 forbids into these addresses, and version 1.81
// rejects some real host names.
std::string without_login(const std::string& url) {
  const auto scheme_end = url.find("://");
  if (scheme_end == std::string::npos) return url;
  auto rest = url.substr(scheme_end + 3);
  const auto authority = rest.substr(0, rest.find('/'));
  if (authority.contains('@')) {
    rest.erase(0, authority.rfind('@') + 1);
  } else if (authority.contains(':') && find_first(authority, R"((:\d+|\])$)").empty()) {
    rest.erase(0, rest.find('@') + 1);  // The password has a slash.
  }
  return url.substr(0, scheme_end + 3) + rest.substr(0, rest.find_first_of("?#"));
}

std::string network_entry(const std::string& url) {
  auto entry = lowercase(find_first(
      without_login(url), R"(^(?:\w+\+)?https?://((?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?)(?:/|$))"));
  // Sandboxes need the port to pass a loopback address through.
  if (!entry.contains(':') && (entry == "localhost" || entry.starts_with("127."))) {
    entry += url.contains("https://") ? ":443" : ":80";
  }
  return entry;
}

void Draft::prepare(const Project& project, const Words& commands) {
  add_commands(prepare_, project, commands);
}

void Draft::test(const Project& project, const Words& commands) {
  add_commands(test_, project, commands);
}

void Draft::lint(const Project& project, const Words& commands) {
  add_commands(lint_, project, commands);
}

bool Draft::prepares_with(const std::string& command) const {
  return (" " + join(prepare_, " ") + " ").contains(" " + command + " ");
}

void Draft::note(const std::string& text) {
  if (std::ranges::count(notes_, text) == 0) notes_.push_back(text);
}

void Draft::require(const std::string& program) {
  const auto has_it = [&](const fs::path& folder) { return Project{folder, ""}.has(program); };
  if (in_image || sees(real_program(program)) || std::ranges::any_of(path_, has_it)) return;
  note(fmt::format("It needs `{}`, which is not installed under /usr.", program));
}

void Draft::set_up(const std::string& command) {
  if (std::ranges::count(set_up_, command) == 0) set_up_.push_back(command);
}

void Draft::ignore(const Project& project, const Words& patterns) {
  const auto listed = split(project.read(".gitignore"), '\n');
  for (const auto& pattern : patterns) {
    if (std::ranges::count(listed, pattern) + std::ranges::count(listed, pattern + "/") > 0)
      continue;
    ignored_.insert(pattern);
  }
}

void Draft::allow(const std::string& url) {
  if (auto entry = network_entry(url); !entry.empty()) hosts_.insert(std::move(entry));
}

void Draft::allow(const Words& urls) {
  // A lockfile names one host thousands of times.
  std::set<std::string> origins;
  for (const auto& url : urls) {
    const bool plain = !url.substr(0, url.find("/@")).contains('@');
    origins.insert(plain ? url.substr(0, url.find('/', url.find("://") + 3)) : url);
  }
  for (const auto& origin : origins) allow(origin);
}

std::string Draft::registry(const std::string& url) {
  allow(url);
  return without_login(url);
}

bool Draft::sees(const fs::path& path) const {
  return lies_in(path, "/usr") || std::ranges::any_of(recipe_.mounts, [&](const auto& mount) {
           return lies_in(path, mount);
         });
}

bool Draft::mount(const fs::path& path) {
  if (sees(path)) return true;
  std::error_code ignored;
  if (!path.is_absolute() || !fs::exists(path, ignored) || is_private(path)) return false;
  recipe_.mounts.push_back(path);
  return true;
}

bool Draft::add_toolchain(const fs::path& program, const Words& parts) {
  const auto prefix = program.parent_path().parent_path();
  if (in_image || !program.is_absolute() || (!sees(prefix) && is_private(prefix))) return false;
  if (parts.empty()) mount(prefix);
  for (const auto& part : parts) mount(prefix / part);
  if (!sees(program)) return false;
  add_to_path(program.parent_path());
  return true;
}

void Draft::add_to_path(const std::string& folder) {
  if (folder == "/usr/bin" || folder == "/usr/local/bin") return;
  if (std::ranges::count(path_, folder) > 0) return;
  // What `prepare` installs in the home goes ahead of the toolchains that it used.
  path_.insert(folder.starts_with('$') ? path_.begin() : path_.end(), folder);
}

Proposal Draft::finish() && {
  if (!ignored_.empty()) {
    Words patterns;
    std::ranges::transform(ignored_, std::back_inserter(patterns), shell_word);
    set_up(fmt::format("mkdir -p ~/.config/git && printf '%s\\n' {} > ~/.config/git/ignore",
                       join(patterns, " ")));
  }
  prepare_.insert(prepare_.begin(), set_up_.begin(), set_up_.end());
  recipe_.prepare = join(prepare_, " && ");
  recipe_.test = join(test_, " && ");
  recipe_.lint = join(lint_, " && ");
  recipe_.network.assign(hosts_.begin(), hosts_.end());
  if (!path_.empty()) set("PATH", join(path_, ":") + ":${PATH}");
  return {std::move(recipe_), std::move(notes_)};
}

}  // namespace superagent::survey
