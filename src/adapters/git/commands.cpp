#include "commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "superagent/base/encoding.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/branches.hpp"

namespace superagent::git {
namespace {

using Environment = std::map<std::string, std::string>;

constexpr std::size_t max_complaint_bytes = 2000;
// git rewrites an address only once.
constexpr auto web_alias = "superagent:remote";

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

void drop_logins(os::Command& command, const Remote& remote) {
  configure(command, "credential.helper", "");
  configure(command, "http." + remote.url + ".extraHeader", "");
  configure(command, "http." + remote.url + ".cookieFile", "");
  // curl and git-lfs would read ~/.netrc. The settings for proxies and certificates stay.
  command.env.try_emplace("GIT_CONFIG_GLOBAL", command.env["HOME"] + "/.gitconfig");
  command.env["HOME"] = "/nonexistent";
  command.env.erase("NETRC");
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.contains(phrase); });
}

std::string remedy_for_rejection(std::string_view said) {
  if (mentions(said, {"to create or update workflow"})) {
    return "You need not have changed it: GitHub says this of a branch whose version of a workflow "
           "is out of date. Call `fetch`, merge the base branch and publish again. If it stays, "
           "report `blocked`.";
  }
  if (mentions(said, {"branch name", "creations being restricted"})) {
    return "Your commits are not the cause. Report `blocked`, asking the operator for a "
           "`branch_prefix` that fits this rule; then publish again.";
  }
  return "Change the commits if they are the cause; otherwise report this to the requester.";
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
  if (!remote.url.starts_with("http")) return command;
  configure(command, "url." + remote.url + ".insteadOf", web_alias);
  if (!remote.token.empty()) add_token(command, remote);
  if (remote.is_anonymous) drop_logins(command, remote);
  return command;
}

std::string address_of(const Remote& remote) {
  return remote.url.starts_with("http") ? web_alias : remote.url;
}

Arguments fetch_arguments(const Remote& remote, const Arguments& refspecs) {
  Arguments arguments{"fetch",
                      "--quiet",
                      "--prune",
                      "--no-tags",
                      "--no-write-fetch-head",
                      "--no-auto-gc",
                      "--no-write-commit-graph",
                      "--no-recurse-submodules",
                      "--",
                      address_of(remote)};
  arguments.insert(arguments.end(), refspecs.begin(), refspecs.end());
  return arguments;
}

os::Command lfs_command(const std::filesystem::path& mirror, const std::filesystem::path& store,
                        const Remote& remote, Arguments arguments) {
  arguments.insert(arguments.begin(), {"-c", "lfs.storage=" + store.string(), "lfs"});
  auto command = git_command(std::move(arguments));
  command.directory = mirror;
  aim_at_mirror(command, mirror);
  const bool is_web = remote.url.starts_with("http");
  const auto server = is_web ? remote.url + "/info/lfs" : "file://" + remote.url;
  for (const char* key : {"remote.superagent.url", "lfs.url", "lfs.pushurl"})
    configure(command, key, server);
  configure(command, "lfs.transfer.maxretries", "2");
  for (const char* key : {"lfs.allowincompletepush", "lfs.locksverify", "lfs.fetchrecentalways"})
    configure(command, key, "false");
  if (!is_web) {
    // Its usual helper would inherit the `-c`, and take our store for the remote's.
    configure(command, "lfs.standalonetransferagent", "local");
    configure(command, "lfs.customtransfer.local.path", "env");
    configure(command, "lfs.customtransfer.local.args",
              "-u GIT_CONFIG_PARAMETERS git-lfs standalone-file");
    return command;
  }
  drop_logins(command, remote);
  // The longest rule wins, so none of the operator's leads to ssh and its keys.
  for (const char* rule : {".insteadOf", ".pushInsteadOf"})
    configure(command, "url." + server + rule, server);
  configure(command, "lfs." + server + ".access", remote.token.empty() ? "none" : "basic");
  if (remote.token.empty()) return command;
  // git-lfs writes all GIT_ variables to its logs.
  command.env["SUPERAGENT_TOKEN"] = remote.token;
  const auto origin = remote.url.substr(0, remote.url.find('/', remote.url.find("//") + 2));
  configure(command, "credential." + origin + ".helper",
            R"(!printf 'username=x-access-token\npassword=%s\n' "$SUPERAGENT_TOKEN"; :)");
  return command;
}

Arguments read_config(const std::string& blob) {
  return {"config", "--no-includes", "-z", "--list", "--blob", blob};
}

os::Command tar_command(Arguments arguments) {
  arguments.insert(arguments.begin(), "tar");
  return {.arguments = std::move(arguments), .env = {{"TAR_OPTIONS", ""}}};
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
  // A server's reason often comes last, below a banner.
  for (auto& line : lines) {
    if (line.starts_with("remote:")) line.erase(0, line.find(':') + 1);
  }
  const auto said = log::redact(valid_utf8(join(lines, " ")));
  auto text = first_words(head_and_tail(first_words(said, said.size() + 1), max_complaint_bytes),
                          2 * max_complaint_bytes);
  if (text.empty()) return "the program ended without a word.";
  return text.ends_with('.') ? text : text + ".";
}

Error remote_error(const Remote& remote, std::string_view action, const os::Exit& exit) {
  Error error{ErrorKind::transient,
              fmt::format("Cannot {} {}: {}", action, remote.repository, complaint(exit))};
  const auto said = lowercase(exit.errors);
  if (mentions(said, {"[remote rejected]"})) {
    if (mentions(said, {"cannot lock ref", "failed to update ref", "internal server error",
                        "due to timeout"}) &&
        !mentions(said, {"exists; cannot create"})) {
      return error;
    }
    error.kind = ErrorKind::permanent;
    error.remedy = remedy_for_rejection(said);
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
      fmt::format("origin/{} has commits that your history lacks.", branch),
      fmt::format("Call `fetch`, then run `git merge origin/{0}` (or rebase your unpublished "
                  "commits onto origin/{0}), and publish again. If you have amended, squashed or "
                  "rebased published commits on purpose, publish with `rewrite` instead.",
                  branch));
}

std::unexpected<Error> pushed_meanwhile(const std::string& branch,
                                        const std::vector<std::string>& commits) {
  return refuse(
      fmt::format("Someone has pushed to {} meanwhile, and your rewrite would lose that: {}.",
                  branch, short_ids(commits)),
      fmt::format("Call `fetch`, run `git reset --keep origin/{}`, redo your work from there, and "
                  "publish again.",
                  branch));
}

std::string short_ids(const std::vector<std::string>& commits) {
  constexpr std::size_t max_named = 10;
  std::vector<std::string> named;
  for (const auto& commit : commits) {
    if (named.size() == max_named)
      return fmt::format("{} and {} more", join(named, ", "), commits.size() - max_named);
    named.push_back(commit.substr(0, 12));
  }
  return join(named, ", ");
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
  if (is_branch_name(branch)) return {};
  return refuse(fmt::format("\"{}\" is not a valid branch name.", first_words(branch, 80)));
}

Result<> check_push_target(const Remote& remote, std::string_view branch) {
  if (branch != remote.default_branch) return check_branch_name(branch);
  return refuse(fmt::format("{} is the default branch of {}, which is never pushed to.", branch,
                            remote.repository));
}

}  // namespace superagent::git
