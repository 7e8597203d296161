#include "linked.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "folder.hpp"
#include "lfs.hpp"
#include "rules.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_submodules = 500;

// `doctor` knows only the config's "owner/*", not the repositories that it stands for.
bool covers(const std::string& name, const std::string& repository) {
  return name == repository || name == repository.substr(0, repository.find('/')) + "/*";
}

std::string refs_of(const Remote& submodule) {
  return "refs/modules/" + digest(submodule.url) + "/";
}

}  // namespace

void LinkFetcher::fetch_linked(Wanted wanted, std::function<void(const Failures&)> next) {
  wanted_ = std::move(wanted);
  wanted_.readable.push_back(remote_.repository);
  when_fetched_ = [this, next = std::move(next)] { next(failures_); };
  for (const auto& commit : std::set<std::string>{wanted_.commits.begin(), wanted_.commits.end()})
    trees_.push_back({remote_, commit, ""});
  visit_next();
}

void LinkFetcher::visit_next() {
  std::erase_if(trees_, [&](const Tree& tree) { return mirror_.complete.contains(tree.commit); });
  if (trees_.empty()) return when_fetched_();
  const Tree tree = trees_.front();
  trees_.pop_front();
  fetch_lfs(tree, [this, tree](bool is_complete) { list_submodules(tree, is_complete); });
}

os::Command LinkFetcher::seeing(const Tree& tree, os::Command command) const {
  if (wanted_.are_a_workers && tree.path.empty())
    command.env["GIT_OBJECT_DIRECTORY"] = quarantine_of(mirror_.path);
  return command;
}

void LinkFetcher::fetch_lfs(const Tree& tree, const std::function<void(bool)>& next) {
  const auto fetched = [this, tree, next](const os::Exit& exit) {
    if (!exit.ok()) {
      failures_[tree.path.empty() ? "/" : tree.path] = fmt::format(
          "LFS files of {} cannot be fetched: {}", tree.remote.repository, complaint(exit));
    }
    next(exit.ok());
  };
  attempt(seeing(tree, git({"grep", "--quiet", "-e", "^[^#]*filter=lfs", tree.commit, "--",
                            ":(glob)**/.gitattributes"})),
          {}, [=, this](const os::Exit& exit) {
            if (!exit.ok()) return next(exit.code == 1);
            if (!os::find_program("git-lfs"))
              return fetched({.errors = "git-lfs is not installed"});
            attempt(seeing(tree, lfs_command(mirror_.path, lfs_store_of(mirror_.path), tree.remote,
                                             {"fetch", lfs_remote, tree.commit})),
                    {.timeout = transfer_timeout}, fetched);
          });
}

void LinkFetcher::list_submodules(const Tree& tree, bool has_all_lfs) {
  const auto list = [this, tree](const std::string& config) {
    run(seeing(tree, git({"ls-tree", "-r", "-d", "-z", tree.commit})), "",
        [=, this](const std::string& listing) {
          const auto found = parse_submodules(config, listing);
          fetch_submodules(tree, {found.begin(), found.end()});
        });
  };
  attempt(seeing(tree, git(read_config(tree.commit + ":.gitmodules"))), {},
          [=, this](const os::Exit& exit) {
            if (exit.ok()) return list(exit.output);
            if (exit.errors.contains("bad config")) {
              const auto file = tree.path + ".gitmodules";
              failures_[file] = fmt::format("The submodules in {} cannot be fetched: {} Mend it.",
                                            shown(file), complaint(exit));
            } else if (has_all_lfs && exit.code) {
              mirror_.complete.insert(tree.commit);
            }
            visit_next();
          });
}

void LinkFetcher::fetch_submodules(const Tree& parent, std::deque<Submodule> submodules) {
  for (; !submodules.empty(); submodules.pop_front()) {
    const Submodule& submodule = submodules.front();
    const auto path = parent.path + submodule.path;
    auto place = locate(parent.remote, submodule);
    if (seen_pins_.size() >= max_submodules)
      place = refuse(fmt::format("At most {} submodules are fetched.", max_submodules));
    if (!place) {
      failures_[path] =
          fmt::format("Submodule {} cannot be fetched. {}", shown(path), place.error().message());
    }
    if (!place || !*place) continue;
    Tree tree{**place, submodule.commit, path + "/"};
    const bool is_readable = std::ranges::any_of(wanted_.readable, [&](const auto& name) {
      return covers(lowercase(name), lowercase(tree.remote.repository));
    });
    if (is_readable) tree.remote.token = remote_.token;
    tree.remote.is_anonymous = !is_readable;
    if (wanted_.are_a_workers && !is_readable && !mirror_.has_refs(refs_of(tree.remote))) continue;
    if (!seen_pins_.insert(refs_of(tree.remote) + tree.commit).second) continue;
    submodules.pop_front();
    return fetch_submodule(tree, [=, this] { fetch_submodules(parent, submodules); });
  }
  visit_next();
}

void LinkFetcher::fetch_submodule(const Tree& tree, const Step& next) {
  const auto refs = refs_of(tree.remote);
  const bool has_commit = !mirror_.commit_at(refs + "pinned/" + tree.commit).empty();
  if ((has_commit && !wanted_.updates_branches) || !updated_.insert(tree.remote.url).second)
    return pin(tree, next);
  attempt(fetch_command(tree.remote,
                        {"+refs/heads/*:" + refs + "heads/*", "+refs/tags/*:" + refs + "tags/*"}),
          {.timeout = clone_timeout}, [=, this](const os::Exit& exit) {
            if (exit.ok() || has_commit) return pin(tree, next);
            note_failure(tree, exit);
            next();
          });
}

// The commit may be on no branch. git asks for nothing if it came with them.
void LinkFetcher::pin(const Tree& tree, const Step& next) {
  const auto ref = refs_of(tree.remote) + "pinned/" + tree.commit;
  const Step visit = [=, this] {
    trees_.push_back(tree);
    next();
  };
  if (!mirror_.commit_at(ref).empty()) return visit();
  attempt(fetch_command(tree.remote, {tree.commit}), {.timeout = transfer_timeout},
          [=, this](const os::Exit& exit) {
            if (exit.ok()) return set_refs({{ref, tree.commit}}, visit);
            note_failure(tree, exit);
            next();
          });
}

os::Command LinkFetcher::fetch_command(const Remote& remote, const Arguments& refspecs) const {
  auto arguments = fetch_arguments(remote, refspecs);
  // Else git would offer the remote each commit of an unrelated history.
  if (mirror_.has_refs(refs_of(remote))) {
    arguments.insert(arguments.begin() + 1, "--negotiation-tip=" + refs_of(remote) + "*");
  } else {
    arguments.insert(arguments.begin(), {"-c", "fetch.negotiationAlgorithm=noop"});
  }
  return remote_command(mirror_.path, remote, std::move(arguments));
}

void LinkFetcher::note_failure(const Tree& tree, const os::Exit& exit) {
  const auto path = tree.path.substr(0, tree.path.size() - 1);
  auto error = remote_error(tree.remote, "fetch", exit);
  if (exit.errors.contains("not our ref") || exit.errors.contains("unadvertised object")) {
    error.cause = fmt::format("{} has no commit {}.", tree.remote.repository, tree.commit);
    error.remedy = "Point the submodule at a commit that has been pushed there.";
  } else if (tree.remote.is_anonymous && tree.remote.url.starts_with("http") &&
             error.kind == ErrorKind::needs_operator) {
    error.remedy = fmt::format(
        "No token was sent. If it is private, {} must be private too, and the config must list "
        "both, with the same audience.",
        remote_.repository);
  }
  failures_[path] = fmt::format("Submodule {} cannot be fetched. {}", shown(path), error.message());
}

}  // namespace superagent::git
