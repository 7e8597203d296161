#include <fmt/core.h>

#include "folder.hpp"
#include "held.hpp"
#include "inspection.hpp"

namespace superagent::git {
namespace {

// A repository on this machine runs no hook for us and never changes a working tree.
constexpr auto guarded_receiver =
    "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.autogc=false"
    " -c receive.denyCurrentBranch=refuse receive-pack";

class Push final : public Inspection {
 public:
  Push(os::Loop& loop, Mirror& mirror, const Remote& remote, const Admission& admitted, Done<> done)
      : Inspection{loop, mirror, remote},
        commit_{admitted.commit},
        branch_{admitted.branch},
        replaces_{admitted.replaces},
        own_commits_{admitted.own_commits.begin(), admitted.own_commits.end()},
        done_{std::move(done)} {}

 private:
  void answer(const Result<>& outcome) override {
    remove_quarantine();
    done_(outcome);
  }

  void begin() override {
    for (const auto& valid : {check_commit_id(commit_), check_push_target(remote_, branch_)}) {
      if (!valid) return finish(valid);
    }
    // Tests may have run for an hour since the commit was admitted.
    refresh([this] { when_absent([this] { take_commit(); }); });
  }

  // Succeeds if the branch has the commit, and not what that replaces. Someone may have pushed on
  // top of it.
  void when_absent(Step next) {
    const auto succeed = [this] {
      release(mirror_.path, commit_);
      finish({});
    };
    const auto tip = mirror_.tip(branch_);
    is_ancestor(commit_, tip, [=, this](bool has_ours) {
      if (!has_ours) return next();
      is_ancestor(replaces_, tip, [=](bool has_old) { has_old ? next() : succeed(); });
    });
  }

  void take_commit() {
    open_quarantine(mirror_.path);
    if (const auto held = find_held(mirror_.path, commit_)) {
      return unpack(read_whole(held->pack), [this, held] { check(held->base_branch); });
    }
    // It has been pushed before, or an earlier version admitted it.
    attempt(git({"cat-file", "-e", commit_}), {}, [this](const os::Exit& exit) {
      if (exit.ok()) return check(remote_.default_branch);
      finish(refuse(fmt::format("The mirror does not hold commit {}.", commit_), "Publish again."));
    });
  }

  void check(std::string base) {
    if (mirror_.tip(base).empty()) base = remote_.default_branch;
    if (mirror_.tip(base).empty()) {
      return finish(refuse(fmt::format("{} has no branch {}.", remote_.repository, base)));
    }
    check_removed(
        commit_,
        {.branch = branch_, .base = base, .may_replace = !replaces_.empty(), .own = own_commits_},
        [this] { check_lease(); });
  }

  void check_lease() {
    const auto tip = mirror_.tip(branch_);
    if (!tip.empty() && tip == replaces_) {
      note_own_rewrite(tip, commit_);
      return send_lfs_objects();
    }
    merge_base(quarantined({}), commit_, tip, [this, tip](const std::string& common) {
      if (common == tip) return send_lfs_objects();
      finish(replaces_.empty() ? behind_remote(branch_) : pushed_meanwhile(branch_, {tip}));
    });
  }

  // Before the commits, or the remote would refuse them or have pointers to nothing.
  void send_lfs_objects() {
    const auto held = find_held(mirror_.path, commit_);
    if (!held || !std::filesystem::exists(held->lfs_objects)) return send();
    const auto extract = [tar = held->lfs_objects](const std::filesystem::path& folder) {
      return tar_command({"-xpf", tar, "--no-same-owner", "--skip-old-files", "-C", folder});
    };
    const auto store = quarantine_of(mirror_.path) / "lfs";
    run(extract(store.parent_path()), "", [=, this](const auto&) {
      Arguments arguments{"push", "--object-id", lfs_remote};
      for (const auto& file : std::filesystem::recursive_directory_iterator{store}) {
        if (file.is_regular_file()) arguments.push_back(file.path().filename());
      }
      attempt(lfs_command(mirror_.path, store, remote_, std::move(arguments)),
              {.timeout = transfer_timeout}, [=, this](const os::Exit& exit) {
                if (!exit.ok()) return finish(upload_error(exit));
                run(extract(mirror_.path), "", [this](const auto&) { send(); });
              });
    });
  }

  // git-lfs has tried again by itself, and its words do not tell a full quota from an outage.
  std::unexpected<Error> upload_error(const os::Exit& exit) const {
    return refuse(
        fmt::format("Nothing was pushed, since the LFS files cannot be uploaded to {}: {}",
                    remote_.repository, complaint(exit)),
        "Publish again if that may pass. Otherwise report `blocked`.");
  }

  // With the lease, the push goes through only if the branch is still where it was checked.
  void send() {
    Arguments arguments{
        "push",
        "--quiet",
        "--no-follow-tags",
        "--no-signed",
        "--recurse-submodules=no",
        fmt::format("--force-with-lease=refs/heads/{}:{}", branch_, mirror_.tip(branch_))};
    if (remote_.url.starts_with('/')) arguments.emplace_back(guarded_receiver);
    arguments.insert(arguments.end(),
                     {"--", address_of(remote_), commit_ + ":refs/heads/" + branch_});
    auto command = remote_command(mirror_.path, remote_, std::move(arguments));
    command.env["GIT_OBJECT_DIRECTORY"] = quarantine_of(mirror_.path);
    attempt(command, {.timeout = transfer_timeout}, [this](const os::Exit& exit) {
      // Whatever git said: a failed push may have arrived, and a successful one may be undone.
      const Step confirm = [this] {
        fetch_branches([this](const Result<>& fetched) { verify(fetched); });
      };
      if (exit.ok()) return record_arrival(confirm);
      pushed_ = push_error(exit);
      confirm();
    });
  }

  // So that a force-push is noticed even if it comes before the next fetch.
  void record_arrival(const Step& next) {
    const Step note = [this, next] {
      mirror_.refs["refs/heads/" + branch_] = commit_;
      note_tips();
      next();
    };
    const auto held = find_held(mirror_.path, commit_);
    if (!held) return note();
    run(git({"index-pack", "--stdin"}), read_whole(held->pack), [note](const auto&) { note(); });
  }

  std::unexpected<Error> push_error(const os::Exit& exit) const {
    // The next try judges the branch as it is now.
    if (exit.errors.contains("[rejected]")) {
      return fail(ErrorKind::transient, fmt::format("Branch {} moved during the push.", branch_));
    }
    if (exit.errors.contains("branch is currently checked out")) {
      return checked_out(branch_, remote_.url);
    }
    return std::unexpected{remote_error(remote_, "push to", exit)};
  }

  void verify(const Result<>& fetched) {
    if (!fetched && !pushed_) return finish(pushed_);
    if (!fetched) {
      return finish(fail(ErrorKind::uncertain,
                         "The push could not be confirmed. " + fetched.error().message()));
    }
    when_absent([this] {
      if (!pushed_) return finish(pushed_);
      finish(fail(ErrorKind::transient,
                  fmt::format("git reported a push, but branch {} of {} does not hold {}.", branch_,
                              remote_.repository, commit_)));
    });
  }

  const std::string commit_;
  const std::string branch_;
  const std::string replaces_;
  const std::set<std::string> own_commits_;
  Done<> done_;
  Result<> pushed_;
};

}  // namespace

OperationPtr make_push(os::Loop& loop, Mirror& mirror, const Remote& remote,
                       const Admission& admitted, Done<> done) {
  return std::make_shared<Push>(loop, mirror, remote, admitted, std::move(done));
}

}  // namespace superagent::git
