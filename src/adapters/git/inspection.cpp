#include "inspection.hpp"

#include <set>

#include "folder.hpp"
#include "rules.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr Duration inspection_timeout = 2min;
// Holds all the files of one publish.
constexpr std::size_t max_output_bytes = (max_total_mib + 14) << 20;
// A rewrite may remove a whole history. Work that has any of it has some of the newest.
constexpr auto newest_commits = "--max-count=50000";
constexpr std::size_t max_traced_commits = 200;

}  // namespace

os::Command Inspection::quarantined(Arguments arguments) const {
  auto command = git(std::move(arguments));
  command.env["GIT_OBJECT_DIRECTORY"] = quarantine_of(mirror_.path);
  command.env["GIT_INDEX_FILE"] = quarantine_of(mirror_.path) / "index";
  // A small pack can ask for any amount of memory.
  command.env["GIT_ALLOC_LIMIT"] = "256m";
  return command;
}

void Inspection::inspect(Arguments arguments, std::string input, WithOutput next) {
  attempt(
      quarantined(std::move(arguments)),
      {.input = std::move(input), .timeout = inspection_timeout, .max_output = max_output_bytes},
      [this, next = std::move(next)](const os::Exit& exit) {
        if (exit.truncated || exit.timed_out || exit.errors.contains("over limit")) {
          return finish(too_large("Your commits are too large to check."));
        }
        if (exit.ok()) return next(exit.output);
        if (!exit.code || exit.errors.contains("No space left")) {
          return finish(mirror_fault(complaint(exit)));
        }
        finish(refuse("git found your commits damaged or incomplete: " + complaint(exit),
                      "Make the commits again with ordinary git commands, then publish again."));
      });
}

void Inspection::unpack(Result<std::string> pack, Step next) {
  if (!pack) return finish(std::unexpected{pack.error()});
  inspect({"index-pack", "--stdin", "--fix-thin", "--strict"}, std::move(*pack),
          [next = std::move(next)](const auto&) { next(); });
}

void Inspection::remove_quarantine() const {
  std::error_code ignored;
  std::filesystem::remove_all(quarantine_of(mirror_.path), ignored);
}

void Inspection::list_commits(const std::vector<std::string>& revisions, WithCommits next,
                              const Arguments& options) {
  Arguments arguments{"log", commit_format, newest_commits, "--topo-order", "--reverse"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.emplace_back("--stdin");
  inspect(std::move(arguments), join(revisions, "\n") + "\n",
          [next = std::move(next)](const std::string& log) { next(parse_commits(log)); });
}

void Inspection::list_into(std::vector<Commit>& commits, const std::vector<std::string>& revisions,
                           Step next) {
  list_commits(revisions, [&commits, next = std::move(next)](std::vector<Commit> listed) {
    commits = std::move(listed);
    next();
  });
}

std::vector<std::string> Inspection::outside_branches(std::vector<std::string> revisions) const {
  for (const auto& [branch, tip] : mirror_.tips()) revisions.push_back("^" + tip);
  return revisions;
}

bool Inspection::is_elsewhere(const Rewrite& rewrite) const {
  return rewrite.branch != history_.branch && rewrite.branch != history_.base;
}

void Inspection::check_removed(const std::string& head, History target, Step next) {
  history_ = std::move(target);
  const auto tip = mirror_.tip(history_.branch);
  history_.branch_exists = !tip.empty();
  auto novel = outside_branches({head});
  const auto rewrites = mirror_.rewrites();
  if (rewrites.empty()) return next();
  for (const auto& rewrite : rewrites) {
    novel.insert(novel.end(), {"^" + rewrite.before, "^" + rewrite.after});
    if (!is_elsewhere(rewrite)) rewrites_.push_back(rewrite);
  }
  const Step judge = [this, next = std::move(next)] {
    if (auto clean = history_.check(); !clean) return finish(clean);
    next();
  };
  const auto base_tip = mirror_.tip(history_.base);
  list_into(history_.work, {head, "^" + base_tip}, [=, this] {
    list_into(history_.published, {tip.empty() ? base_tip : tip, "^" + base_tip}, [=, this] {
      list_into(history_.unpublished, outside_branches({head}), [=, this] {
        list_into(history_.novel, novel,
                  [=, this] { find_rewrites_elsewhere([=, this] { collect_removed(judge); }); });
      });
    });
  });
}

// People rewrite their own branches all day, so one listing finds the few that matter.
void Inspection::find_rewrites_elsewhere(Step next) {
  std::vector<std::string> former_tips;
  for (const auto& rewrite : mirror_.rewrites()) {
    if (is_elsewhere(rewrite)) former_tips.push_back(rewrite.before);
  }
  if (former_tips.empty()) return next();
  list_commits(outside_branches(former_tips), [this, next](const std::vector<Commit>& dropped) {
    std::set<std::string> origins;
    for (const auto& commit : history_.unpublished) origins.insert(commit.origin);
    Arguments containing;
    for (const auto& commit : dropped) {
      if (!origins.contains(commit.origin) || containing.size() == max_traced_commits) continue;
      containing.push_back("--contains=" + commit.id);
    }
    if (containing.empty()) return next();
    containing.insert(containing.begin(), {"for-each-ref", "--format=%(refname)"});
    containing.emplace_back("refs/rewritten");
    run(git(containing), "", [this, next](const std::string& refs) {
      for (const auto& ref : split(refs, '\n')) {
        const auto rewrite = Rewrite::of_ref(ref);
        if (rewrite && is_elsewhere(*rewrite)) rewrites_.push_back(*rewrite);
      }
      next();
    });
  });
}

// What a person has put back is not removed. Nor is what left some other branch and lives on
// elsewhere, and a commit that was only rebased there may still be copied.
void Inspection::collect_removed(Step next) {
  if (rewrites_.empty()) return next();
  const auto rewrite = rewrites_.front();
  rewrites_.pop_front();
  std::vector<std::string> revisions{rewrite.before, "^" + rewrite.after,
                                     "^" + mirror_.tip(history_.base)};
  if (const auto tip = mirror_.tip(rewrite.branch); !tip.empty()) revisions.push_back("^" + tip);
  if (is_elsewhere(rewrite)) revisions = outside_branches(revisions);
  const auto collect = [=, this](const std::vector<Commit>& rebased) {
    list_commits(revisions, [=, this](const std::vector<Commit>& removed) {
      std::set<std::string> alive;
      for (const auto& commit : rebased) alive.insert(commit.origin);
      for (const auto& commit : removed) {
        history_.removed.emplace(commit.id, rewrite.branch);
        if (alive.contains(commit.origin)) continue;
        history_.removed_origins.emplace(commit.origin, rewrite.branch);
      }
      collect_removed(next);
    });
  };
  if (!is_elsewhere(rewrite)) return collect({});
  list_commits({rewrite.after, "^" + rewrite.before}, collect);
}

}  // namespace superagent::git
