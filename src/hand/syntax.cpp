#include "syntax.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>

#include "text.hpp"

namespace superagent::hand {
namespace {

constexpr std::size_t max_checked_bytes = 2 << 20;
constexpr std::size_t max_complaint_bytes = 600;

// Reads the text from its standard input, and exits 0 if it parses.
using Command = std::vector<std::string>;
// Empty if the text parses; none if that is unknown.
using Complaint = std::optional<std::string>;

// Isolated, so that it imports nothing from the workspace.
Command python(const std::string& module, const std::string& function) {
  return {"python3", "-I", "-c",
          "import sys," + module + "\ntry: " + module + "." + function +
              "\nexcept Exception as error: sys.exit(str(error))"};
}

// A file parses if any of these takes it.
std::vector<Command> parsers_for(std::string_view extension) {
  const Command module{"node", "--input-type=module", "--check"};
  const Command script{"node", "--input-type=commonjs", "--check"};
  if (extension == ".py" || extension == ".pyi")
    return {python("ast", "parse(sys.stdin.buffer.read())")};
  if (extension == ".toml") return {python("tomllib", "load(sys.stdin.buffer)")};
  if (extension == ".yml" || extension == ".yaml")
    return {python("yaml", "emit(yaml.parse(sys.stdin.buffer))")};
  if (extension == ".js") return {module, script};
  if (extension == ".mjs") return {module};
  if (extension == ".cjs") return {script};
  if (extension == ".sh" || extension == ".bash") return {{"bash", "-O", "extglob", "-n"}};
  if (extension == ".go") return {{"gofmt"}};
  if (extension == ".rs") return {{"rustfmt", "--edition", "2021"}};
  if (extension == ".rb") return {{"ruby", "--disable-gems", "-c"}};
  if (extension == ".php") return {{"php", "-n", "-l"}};
  return {};
}

// Without the trace of the parser's own stack.
std::string gist_of(std::string_view output) {
  std::string gist;
  for (const auto line : lines_of(output)) {
    if (line.starts_with("    at ")) break;
    if (!trim(line).empty()) gist += cut(without_line_end(line), max_complaint_bytes / 3) + "\n";
  }
  return cut(trim_end(gist), max_complaint_bytes);
}

Complaint ask(const Command& command, std::string_view text, Clock::time_point deadline) {
  const Descriptor input = memory_file(text);
  const Descriptor output = memory_file("");
  if (!input || !output || Clock::now() >= deadline) return {};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, command[0].c_str(), &actions, &attributes,
                                   pointers_to(command).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {};

  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (Clock::now() >= deadline) ::kill(-child, SIGKILL);
    ::usleep(1000);
  }
  if (!WIFEXITED(status)) return {};
  if (WEXITSTATUS(status) == 0) return "";
  ::lseek(output.get(), 0, SEEK_SET);
  return gist_of(read_all(output.get()).value_or(""));
}

// With comments, which many tools' settings have.
std::string json_complaint(std::string_view text) {
  try {
    std::ignore = nlohmann::json::parse(text, nullptr, true, true);
    return {};
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    return cut(message.substr(message.find("] ") + 2), max_complaint_bytes);
  }
}

}  // namespace

std::string SyntaxCheck::new_fault(std::string_view path, std::string_view before,
                                   std::string_view after) {
  if (std::max(before.size(), after.size()) > max_checked_bytes || after.empty()) return {};
  const auto extension = path.substr(std::min(path.rfind('.'), path.size()));
  if (extension == ".json") {
    const auto complaint = json_complaint(after);
    return complaint.empty() || before.empty() || json_complaint(before).empty() ? complaint : "";
  }
  const auto parsers = parsers_for(extension);
  std::vector<std::string> complaints;
  for (const Command& parser : parsers) {
    complaints.push_back(ask(parser, after, deadline_).value_or(""));
    if (complaints.back().empty()) return {};
  }
  for (std::size_t at = 0; at < parsers.size(); ++at) {
    if (ask(parsers[at], before, deadline_) == "") return complaints[at];
  }
  return {};
}

}  // namespace superagent::hand
