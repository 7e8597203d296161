#include "commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "superagent/base/encoding.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

using Environment = std::map<std::string, std::string>;

constexpr std::size_t max_complaint_bytes = 800;

// The other GIT_ variables would redirect git to another repository or change what it prints.
bool is_inherited(std::string_view name) {
  constexpr std::array kept{"GIT_SSH",   "GIT_SSL_",    "GIT_PROXY_",
                            "GIT_HTTP_", "GIT_CONFIG_", "GIT_EXEC_PATH"};
  return !name.starts_with("GIT_") ||
         std::ranges::any_of(kept, [&](const char* prefix) { return name.starts_with(prefix); });
}

Environment unattended_environment() {
  Environment env{
      {"LC_ALL", "C"},          {"GIT_TERMINAL_PROMPT", "0"},     {"GIT_ASKPASS", ""},
      {"SSH_ASKPASS", "false"}, {"SSH_ASKPASS_REQUIRE", "force"}, {"GIT_NO_REPLACE_OBJECTS", "1"}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    const auto equals = text.find('=');
    if (equals == std::string_view::npos || !is_inherited(text.substr(0, equals))) continue;
    env.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return env;
}

// Outranks every config file, and shows on no command line.
void configure(os::Command& command, const std::string& key, std::string value) {
  auto& count = command.env["GIT_CONFIG_COUNT"];
  const int index = std::atoi(count.c_str());
  count = std::to_string(index + 1);
  command.env[fmt::format("GIT_CONFIG_KEY_{}", index)] = key;
  command.env[fmt::format("GIT_CONFIG_VALUE_{}", index)] = std::move(value);
}

os::Command git_command(Arguments arguments) {
  arguments.insert(arguments.begin(), "git");
  return {.arguments = std::move(arguments), .env = unattended_environment(), .clear_env = true};
}

void aim_at_mirror(os::Command& command, const std::filesystem::path& mirror) {
  command.env["GIT_DIR"] = mirror;
  configure(command, "core.hooksPath", "/dev/null");
  configure(command, "core.attributesFile", "/dev/null");
  configure(command, "core.fsync", "objects,pack-metadata,reference");
  // A reflog would record the remote's address.
  configure(command, "core.logAllRefUpdates", "false");
}

void add_token(os::Command& command, const Remote& remote) {
  const std::string section = "http." + remote.url;
  // An empty value drops the operator's own.
  configure(command, "credential.helper", "");
  configure(command, section + ".extraHeader", "");
  configure(command, section + ".extraHeader",
            "Authorization: Basic " + base64("x-access-token:" + remote.token));
  // git would send the header on to wherever it is redirected.
  configure(command, section + ".followRedirects", "false");
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.contains(phrase); });
}

}  // namespace

os::Command mirror_command(const std::filesystem::path& mirror, Arguments arguments) {
  auto command = git_command(std::move(arguments));
  std::erase_if(command.env,
                [](const auto& entry) { return entry.first.starts_with("GIT_CONFIG_"); });
  command.env["GIT_CONFIG_GLOBAL"] = "/dev/null";
  command.env["GIT_CONFIG_NOSYSTEM"] = "1";
  aim_at_mirror(command, mirror);
  return command;
}

os::Command remote_command(const std::filesystem::path& mirror, const Remote& remote,
                           Arguments arguments) {
  auto command = git_command(std::move(arguments));
  aim_at_mirror(command, mirror);
  configure(command, "fetch.unpackLimit", "1");
  configure(command, "fetch.pruneTags", "false");
  configure(command, "push.pushOption", "");
  configure(command, "color.remote", "never");
  configure(command, "http.lowSpeedLimit", "1");
  configure(command, "http.lowSpeedTime", "120");
  if (!remote.token.empty() && remote.url.starts_with("http")) add_token(command, remote);
  return command;
}

os::Command operator_command(const std::filesystem::path& repository, Arguments arguments) {
  arguments.insert(arguments.begin(), {"-C", repository});
  return git_command(std::move(arguments));
}

os::Command sign_command(const std::string& key) {
  return {.arguments = {"ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", key},
          .env = unattended_environment(),
          .clear_env = true};
}

std::string complaint(const os::Exit& exit) {
  if (exit.timed_out) return "it took too long.";
  auto lines = split(exit.errors, '\n');
  std::erase_if(lines, [](const auto& line) { return line.starts_with("hint:"); });
  auto text = first_words(log::redact(valid_utf8(join(lines, " "))), max_complaint_bytes);
  if (text.empty()) return "the program ended without a word.";
  return text.ends_with('.') ? text : text + ".";
}

Error remote_error(const Remote& remote, std::string_view action, const os::Exit& exit) {
  Error error{ErrorKind::transient,
              fmt::format("Cannot {} {}: {}", action, remote.repository, complaint(exit))};
  const auto said = lowercase(exit.errors);
  if (mentions(said, {"[remote rejected]"})) {
    if (mentions(said, {"cannot lock ref", "failed to update ref", "internal server error"}) &&
        !mentions(said, {"exists; cannot create"})) {
      return error;
    }
    error.kind = ErrorKind::permanent;
    error.remedy =
        "Change the commits if they are the cause; otherwise report this to the requester.";
  } else if (mentions(said, {"authentication failed", "could not read username",
                             "could not read password", "permission denied", "error: 401",
                             "error: 403", "host key verification failed"})) {
    error.kind = ErrorKind::needs_operator;
    error.remedy = "Check that the credential is valid and may read and write this repository.";
  } else if (mentions(said, {"' not found", "repository not found", "error: 30",
                             "does not appear to be a git repository", "dubious ownership",
                             "certificate", "no space left", "mismatched algorithms"})) {
    error.kind = ErrorKind::needs_operator;
    error.remedy = "Check that git on this machine can clone the repository from its address.";
  }
  return error;
}

std::unexpected<Error> behind_remote(const std::string& branch) {
  return refuse(
      fmt::format("origin/{} has commits that your history lacks, and they are never overwritten.",
                  branch),
      fmt::format("Call `fetch`, then run `git merge origin/{0}` (or rebase your unpublished "
                  "commits onto origin/{0}), and publish again. Do not amend or rebase commits "
                  "that are already published.",
                  branch));
}

std::unexpected<Error> checked_out(const std::string& branch, const std::string& path) {
  return refuse(fmt::format("Branch {} is checked out in {}, so it cannot be moved.", branch, path),
                "Report `blocked`, asking the requester to switch to another branch there; then "
                "publish again.");
}

Result<> check_commit_id(std::string_view commit) {
  if (commit.size() == 40 && commit.find_first_not_of("0123456789abcdef") == std::string::npos) {
    return {};
  }
  return refuse(fmt::format("\"{}\" is not a full commit id.", first_words(commit, 80)));
}

Result<> check_branch_name(std::string_view branch) {
  // The rules of git-check-ref-format(1).
  const auto name = fmt::format("/{}/", branch);
  const auto is_forbidden = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  if (mentions(name, {"//", "/.", "..", ".lock/", "@{", "~", "^", ":", "?", "*", "[", "\\"}) ||
      branch.ends_with('.') || std::ranges::any_of(branch, is_forbidden)) {
    return refuse(fmt::format("\"{}\" is not a valid branch name.", first_words(branch, 80)));
  }
  return {};
}

Result<> check_push_target(const Remote& remote, std::string_view branch) {
  if (branch != remote.default_branch) return check_branch_name(branch);
  return refuse(fmt::format("{} is the default branch of {}, which is never pushed to.", branch,
                            remote.repository));
}

}  // namespace superagent::git
