#include <fmt/core.h>

#include "operation.hpp"

namespace superagent::git {
namespace {

// A repository on this machine runs no hook for us and never changes a working tree.
constexpr auto guarded_receiver =
    "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.autogc=false"
    " -c receive.denyCurrentBranch=refuse receive-pack";

class Push final : public Operation {
 public:
  Push(os::Loop& loop, Mirror& mirror, const Remote& remote, std::string commit, std::string branch,
       Done<> done)
      : Operation{loop, mirror, remote},
        commit_{std::move(commit)},
        branch_{std::move(branch)},
        done_{std::move(done)} {}

 private:
  void answer(const Result<>& outcome) override { done_(outcome); }

  void begin() override {
    for (const auto& valid : {check_commit_id(commit_), check_push_target(remote_, branch_)}) {
      if (!valid) return finish(valid);
    }
    Arguments arguments{"push", "--quiet", "--no-follow-tags", "--no-signed",
                        "--recurse-submodules=no"};
    if (remote_.url.starts_with('/')) arguments.emplace_back(guarded_receiver);
    arguments.insert(arguments.end(), {"--", remote_.url, commit_ + ":refs/heads/" + branch_});
    attempt_remote(std::move(arguments), [this](const os::Exit& exit) {
      if (!exit.ok()) pushed_ = push_error(exit);
      // Whatever git said: a failed push may have arrived, and a successful one may be undone.
      fetch_branches([this](const Result<>& fetched) { verify(fetched); });
    });
  }

  std::unexpected<Error> push_error(const os::Exit& exit) const {
    if (exit.errors.contains("[rejected]")) return behind_remote(branch_);
    if (exit.errors.contains("branch is currently checked out")) {
      return checked_out(branch_, remote_.url);
    }
    if (exit.errors.contains("bad object")) {
      return refuse(fmt::format("The mirror does not hold commit {}.", commit_), "Publish again.");
    }
    return std::unexpected{remote_error(remote_, "push to", exit)};
  }

  void verify(const Result<>& fetched) {
    if (!fetched && !pushed_) return finish(pushed_);
    if (!fetched) {
      return finish(fail(ErrorKind::uncertain,
                         "The push could not be confirmed. " + fetched.error().message()));
    }
    if (mirror_.tip(branch_) == commit_) return finish({});
    // Someone may have pushed on top of it since.
    attempt(git({"merge-base", "--is-ancestor", commit_, "refs/heads/" + branch_}), {},
            [this](const os::Exit& exit) {
              if (exit.ok()) return finish({});
              if (!pushed_) return finish(pushed_);
              finish(fail(ErrorKind::transient,
                          fmt::format("git reported a push, but branch {} of {} does not hold {}.",
                                      branch_, remote_.repository, commit_)));
            });
  }

  const std::string commit_;
  const std::string branch_;
  Done<> done_;
  Result<> pushed_;
};

}  // namespace

OperationPtr make_push(os::Loop& loop, Mirror& mirror, const Remote& remote,
                       const std::string& commit, const std::string& branch, Done<> done) {
  return std::make_shared<Push>(loop, mirror, remote, commit, branch, std::move(done));
}

}  // namespace superagent::git
