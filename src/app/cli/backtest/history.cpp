#include "history.hpp"

#include <fmt/core.h>

#include "superagent/adapters/git/mirrors.hpp"
#include "superagent/app/wiring/wait_for.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app::backtest {
namespace {

constexpr Duration git_timeout = 10min;
constexpr std::size_t max_text_bytes = 20'000;

// Tags of ancestors are there too, since builds take their version from them.
constexpr const char* past_script = R"sh(
mirror=$1 branch=$2 commit=$3
git init -q --bare --template= --initial-branch="$branch"
echo "$mirror/objects" >"$GIT_DIR/objects/info/alternates"
[ ! -d "$mirror/lfs" ] || ln -sfn "$mirror/lfs" "$GIT_DIR/lfs"
git update-ref "refs/heads/$branch" "$commit"
git --git-dir="$mirror" for-each-ref --merged="$commit" --format='update %(refname) %(objectname)' \
  refs/tags | git update-ref --stdin
)sh";

}  // namespace

void History::run(const os::Command& command, std::string input, Done<std::string> done) {
  os::run(loop_, command, {.input = std::move(input), .timeout = git_timeout},
          then(done, [done](os::Exit exit) {
            if (exit.ok()) return done(std::move(exit.output));
            done(fail(exit.truncated ? ErrorKind::too_large : ErrorKind::permanent,
                      "git failed: " + first_words(exit.errors, 300)));
          }));
}

void History::git(Arguments arguments, Done<std::string> done) {
  run(git::mirror_command(mirror_, std::move(arguments)), {}, std::move(done));
}

Result<std::string> History::ask(Arguments arguments, std::string input) {
  auto command = git::mirror_command(mirror_, std::move(arguments));
  for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    command.env[role + "NAME"] = "superagent";
    command.env[role + "EMAIL"] = "superagent@localhost";
    command.env[role + "DATE"] = "2000-01-01T00:00:00Z";
  }
  return wait_for<std::string>(loop_, [&](auto done) { run(command, std::move(input), done); });
}

Result<std::vector<Task>> History::commits(int limit) {
  const auto listing = ask({"rev-list", "--first-parent", "--parents", "--min-parents=1",
                            fmt::format("-{}", limit), "refs/heads/" + branch_, "--"});
  if (!listing) return std::unexpected{listing.error()};
  std::vector<Task> tasks;
  for (const std::string& line : split(*listing, '\n')) {
    const auto ids = split(line, ' ');
    tasks.push_back({.id = ids.at(0), .commit = ids.at(0), .parent = ids.at(1)});
  }
  return tasks;
}

void History::read_change(const std::string& from, const std::string& to, Done<Change> done) {
  git({"diff", "--no-renames", "--name-only", "-z", from, to},
      then(done, [=, this](const std::string& names) {
        git({"diff", "--no-renames", from, to}, then(done, [=](const std::string& patch) {
              done(Change{.base = from, .files = files_in(names, patch)});
            }));
      }));
}

Result<Change> History::change_of(const Task& task) {
  return wait_for<Change>(loop_, [&](auto done) { read_change(task.parent, task.commit, done); });
}

// A merge has the messages of what it merged.
Result<> History::read_messages(Task& task) {
  const auto log = ask({"log", "-z", "--format=%aI %B", task.parent + ".." + task.commit, "--"});
  if (!log) return std::unexpected{log.error()};
  std::vector<std::string> messages;
  task.begun_at = Time::max();
  for (const std::string& entry : split(*log, '\0')) {
    const auto space = entry.find(' ');
    task.begun_at = std::min(task.begun_at, parse_time(entry.substr(0, space)).value_or(Time{}));
    messages.push_back(valid_utf8(trim(entry.substr(space + 1))));
  }
  task.text = clip(join(messages, "\n\n"), max_text_bytes);
  task.title = first_words(messages.back().substr(0, messages.back().find('\n')), 100);
  return {};
}

Result<std::string> History::commit_patches(const std::string& parent,
                                            const std::vector<std::string>& patches) {
  auto said = ask({"read-tree", parent});
  for (const std::string& patch : patches) {
    if (said && !trim(patch).empty()) said = ask({"apply", "--cached"}, patch);
  }
  if (said) said = ask({"write-tree"});
  if (said) said = ask({"commit-tree", "-p", parent, "-m", "The fix", std::string{trim(*said)}});
  if (!said) return said;
  return std::string{trim(*said)};
}

void History::make_past(const std::filesystem::path& past, const std::string& commit, Done<> done) {
  auto command = git::mirror_command(past, {});
  command.arguments = {"sh", "-ec", past_script, "sh", mirror_, branch_, commit};
  run(command, {}, discarding(done));
}

void History::take_work(const std::filesystem::path& past, const std::string& parent,
                        const std::string& commit, Done<Change> done) {
  git({"fetch", "-q", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", past, commit},
      then(done, [=, this](const std::string&) { read_change(parent, commit, done); }));
}

void History::patch_between(const std::string& from, const std::string& to,
                            Done<std::string> done) {
  git({"diff", "--binary", from, to}, std::move(done));
}

}  // namespace superagent::app::backtest
