#include "host_programs.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "superagent/wire/messages.hpp"
#include "system.hpp"

namespace superagent::hand {
namespace {

namespace fs = std::filesystem;

// The host's folders lie below this, at their own paths.
const std::string host = "/.superagent/host";
// Has a link to each real program, by its name.
const std::string targets = host + "/programs/";
const std::string git_helpers = "/.superagent/git-core";
const std::string git_templates = "/usr/share/git-core/templates";

// What the daemon's own scripts and git's use, and what a worker can hardly do without.
constexpr const char* programs[] = {
    "awk",       "basename", "bash",   "cat",     "chmod",    "cmp",      "comm", "cp",    "cut",
    "date",      "dd",       "diff",   "dirname", "du",       "env",      "expr", "false", "find",
    "git",       "git-lfs",  "grep",   "gzip",    "head",     "id",       "ln",   "ls",    "mkdir",
    "mktemp",    "mv",       "printf", "pwd",     "readlink", "realpath", "rm",   "rmdir", "sed",
    "sha256sum", "sh",       "sleep",  "sort",    "stat",     "sync",     "tail", "tar",   "tee",
    "touch",     "timeout",  "tr",     "true",    "uname",    "uniq",     "wc",   "xargs"};

// The real path of the first that exists, or an empty one.
fs::path first_of(std::initializer_list<fs::path> paths) {
  for (const auto& path : paths) {
    std::error_code missing;
    if (auto real = fs::canonical(path, missing); !missing) return real;
  }
  return {};
}

bool is_script(const fs::path& file) { return std::ifstream{file}.get() == '#'; }

}  // namespace

std::vector<std::string> show_host_programs() {
  const auto loader = first_of({"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"});
  const auto helpers = first_of({"/usr/lib/git-core", "/usr/libexec/git-core"});
  if (loader.empty() || helpers.empty()) die("images need glibc and git under the host's /usr");

  std::vector<std::string> words;
  for (const std::string folder :
       {fs::path{"/usr/bin"}, loader.parent_path(), helpers, fs::path{git_templates}}) {
    words.insert(words.end(), {"--ro-bind-try", folder, host + folder});
  }
  const auto link = [&](const std::string& place, const std::string& target) {
    words.insert(words.end(), {"--symlink", target, place});
  };
  link(targets + "ld.so", host + loader.string());
  std::set<std::string> known;
  const auto add = [&](const std::string& folder, const fs::path& program) {
    const auto real = first_of({program});
    if (real.empty()) return;
    const std::string name = program.filename();
    if (is_script(real)) return link(folder + "/" + name, host + real.string());
    link(folder + "/" + name, wire::hand_path);
    if (known.insert(name).second) link(targets + name, host + real.string());
  };
  for (const char* name : programs) add(wire::programs_path, fs::path{"/usr/bin"} / name);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{helpers, ignored}) {
    // git starts few of its built-in commands by their own names.
    const std::string name = entry.path().filename();
    const bool is_built_in = fs::equivalent(entry, helpers / "git", ignored);
    if (entry.is_regular_file() && (!is_built_in || name == "git" || name.ends_with("-pack"))) {
      add(git_helpers, entry);
    }
  }
  return words;
}

void become_host_program(char** arguments) {
  if (arguments[0] == nullptr) return;
  std::string name = fs::path{arguments[0]}.filename();
  if (name.starts_with('-')) name.erase(0, 1);  // A login shell.
  std::error_code missing;
  if (name == "hand" || fs::read_symlink("/proc/self/exe", missing) != wire::hand_path) return;

  if (name.starts_with("git")) {
    ::setenv("GIT_EXEC_PATH", git_helpers.c_str(), 1);
    ::setenv("GIT_TEMPLATE_DIR", (host + git_templates).c_str(), 0);
  }
  const auto loader = fs::read_symlink(targets + "ld.so", missing);
  std::vector<std::string> words{loader,    "--library-path", loader.parent_path(),
                                 "--argv0", arguments[0],     targets + name};
  while (*++arguments != nullptr) words.emplace_back(*arguments);
  execute(words);
}

}  // namespace superagent::hand
