#include "facts.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "readable.hpp"
#include "script.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

constexpr Duration version_timeout = 2s;
constexpr std::size_t max_tree_bytes = 1000;
constexpr std::size_t max_line_bytes = 100;

// Each line starts with a letter for its kind: a commit, an entry at the top, or one below that.
constexpr const char* repository_script = R"sh(
[ -n "$1" ] || exit 0
git log -5 --no-show-signature --format='c %h %s' "$1" --
git -c core.quotePath=false ls-tree "$1" | head -n 2000 | sed 's/^[0-9]* \(.\)[^	]*	/\1 /; s/^c/t/'
git ls-tree --name-only "$1" -- */ | head -n 5000 | sed 's/^/d /'
)sh";

// All at once, and each on one line. One that is slow to answer is at least named.
constexpr const char* probe_prelude = R"sh(
set -f
probe() {
  command -v "$1" >/dev/null || { echo "$1 -"; return; }
  echo "$1"
  [ $# = 1 ] || { said=$("$@" 2>&1) && echo "$1" $said; } &
}
(. /etc/os-release; echo "system $PRETTY_NAME, $(uname -m), $(nproc) CPUs") 2>/dev/null
)sh";

struct Toolchain {
  const char* files;  // Patterns of names that show a repository to use it.
  // Programs, each with the argument that prints its version if that is quick and needs no network.
  // Of the first, the worker is also told if it is missing.
  const char* probes;
};

constexpr Toolchain toolchains[] = {
    {"*.py pyproject.toml requirements*.txt", "python3 --version,python,pytest,uv,tox"},
    {"poetry.lock", "poetry"},
    {"package.json *.js *.mjs *.ts", "node --version,npm"},
    {"pnpm-lock.yaml", "pnpm"},
    {"yarn.lock", "yarn"},
    {"bun.lock*", "bun --version"},
    {"deno.json*", "deno --version"},
    {"Cargo.toml", "cargo --version"},
    {"go.mod", "go version"},
    {"*.c", "gcc --version,clang"},
    {"*.cc *.cpp *.cxx *.hpp", "g++ --version,clang++"},
    {"CMakeLists.txt", "cmake --version,gcc --version,clang,ninja"},
    {"meson.build", "meson,ninja"},
    {"Makefile GNUmakefile configure.ac", "make"},
    {"MODULE.bazel WORKSPACE", "bazel"},
    {"[jJ]ustfile", "just"},
    {"pom.xml", "java -version,mvn"},
    {"build.gradle*", "java -version,gradle"},
    {"Gemfile *.gemspec", "ruby --version,bundle"},
    {"composer.json", "php --version,composer"},
    {"*.sln *.csproj", "dotnet"},
    {"mix.exs", "mix"},
    {"Package.swift", "swift"},
    {"build.zig", "zig version"},
};

// Only digits and dots, since the rest is whatever some program chose to print.
std::string version_in(std::string_view said) {
  for (auto start = said.find_first_of("0123456789"); start != said.npos;) {
    const auto end = std::min(said.find_first_not_of("0123456789.", start), said.size());
    const auto number = said.substr(start, end - start);
    if (number.contains('.')) return " " + std::string{head(number, 20)};
    start = said.find_first_of("0123456789", end);
  }
  return {};
}

class Survey {
 public:
  explicit Survey(const std::string& listing) {
    std::size_t left_out = 0;
    for (const std::string& line : split(listing, '\n')) {
      if (line.size() < 3 || line[1] != ' ') continue;
      const std::string text = first_words(line.substr(2), max_line_bytes);
      if (line[0] == 'c') {
        facts_.commits.push_back(text);
        continue;
      }
      names_.insert(text.substr(text.rfind('/') + 1));
      if (line[0] == 'd') continue;
      if (facts_.tree.size() + text.size() > max_tree_bytes) {
        ++left_out;
        continue;
      }
      facts_.tree += (facts_.tree.empty() ? "" : " ") + text + (line[0] == 't' ? "/" : "");
    }
    if (left_out > 0) facts_.tree += fmt::format(" (and {} more)", left_out);
    for (const Toolchain& toolchain : toolchains) {
      if (is_used(toolchain)) add_probes(split(toolchain.probes, ','));
    }
  }

  std::string script() const {
    std::string script = probe_prelude;
    for (const auto& [name, probe] : probes_) script += "probe " + probe.command + "\n";
    return script + "wait";
  }

  WorkspaceFacts facts(const std::string& output) const {
    std::map<std::string, std::string> said;
    for (const std::string& line : split(output, '\n')) {
      const auto name = line.substr(0, line.find(' '));
      said[name] = trim(std::string_view{line}.substr(name.size()));
    }
    WorkspaceFacts facts = facts_;
    facts.system = clip(said["system"], max_line_bytes);
    for (const auto& [name, probe] : probes_) {
      if (!said.contains(name)) continue;
      if (said[name] != "-") {
        facts.tools.push_back(name + version_in(said[name]));
      } else if (probe.is_needed) {
        facts.tools.push_back("no " + name);
      }
    }
    return facts;
  }

 private:
  struct Probe {
    std::string command;
    bool is_needed = false;
  };

  bool is_used(const Toolchain& toolchain) const {
    return std::ranges::any_of(split(toolchain.files, ' '), [&](const std::string& pattern) {
      return std::ranges::any_of(names_, [&](const std::string& name) {
        return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
      });
    });
  }

  void add_probes(const std::vector<std::string>& commands) {
    for (const std::string& command : commands) {
      Probe& probe = probes_[command.substr(0, command.find(' '))];
      probe = {command, probe.is_needed || command == commands.front()};
    }
  }

  WorkspaceFacts facts_{.path = wire::tree_path};
  std::set<std::string> names_;
  std::map<std::string, Probe> probes_{{"rg", {"rg"}}};
};

}  // namespace

void find_facts(WorkspaceRuntime& runtime, const std::string& commit, Done<WorkspaceFacts> done) {
  const auto probe = [weak = runtime.weak_from_this(), done](const Result<std::string>& listing) {
    if (weak.expired()) return done(closed_meanwhile());
    const Survey survey{listing.value_or("")};
    const auto environment = job_environment(weak.lock()->workspace(), ProxyUse::if_listed);
    weak.lock()->ask(shell_command(survey.script(), environment), version_timeout,
                     then(done, [survey, done](const WorkspaceRuntime::Answer& answer) {
                       done(survey.facts(readable(answer.output)));
                     }));
  };
  git::run(runtime, "list the repository", repository_script, {commit}, probe);
}

}  // namespace superagent::machine
