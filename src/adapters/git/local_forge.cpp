#include "superagent/adapters/git/local_forge.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

class LocalForge final : public Forge {
 public:
  LocalForge(os::Loop& loop, Mirrors& mirrors,
             std::map<std::string, std::filesystem::path> repositories)
      : loop_{loop}, mirrors_{mirrors} {
    for (const auto& [name, path] : repositories) {
      remotes_[name] = {.repository = name,
                        .url = std::filesystem::absolute(path),
                        .author_name = "superagent",
                        .author_email = "superagent@localhost"};
    }
  }

  void checkout(const CheckoutRequest& request, Done<Checkout> done) override {
    if (request.pull) return answer(done, no_pull_requests(request.repository));
    with_remote(request.repository, done, [=, this](const Remote& remote) {
      mirrors_.checkout(remote, request, while_alive(done));
    });
  }

  void admit(const Candidate& candidate, Done<Admission> done) override {
    const Done<Admission> turn_down = [candidate, done](auto refusal) {
      std::error_code ignored;
      for (const auto& file : {candidate.bundle, candidate.lfs_objects})
        std::filesystem::remove(file, ignored);
      done(std::move(refusal));
    };
    with_remote(candidate.repository, turn_down, [=, this](const Remote& remote) {
      const auto writable = check_writable(remote, candidate.branch);
      if (!writable) return turn_down(std::unexpected{writable.error()});
      mirrors_.admit(remote, candidate, while_alive(done));
    });
  }

  void show_commits(const std::string& repository, const std::string& commit,
                    Done<std::string> done) override {
    with_remote(repository, done, [this, commit, done](const Remote& remote) {
      mirrors_.show_commits(remote, commit, while_alive(done));
    });
  }

  void show_change(const std::string& repository, const std::string& commit,
                   const std::string& base_branch, Done<Change> done) override {
    with_remote(repository, done, [=, this](const Remote& remote) {
      mirrors_.show_change(remote, commit, base_branch, while_alive(done));
    });
  }

  void push(const std::string& repository, const Admission& admitted, Done<> done) override {
    with_remote(repository, done, [this, admitted, done](const Remote& remote) {
      if (auto writable = check_writable(remote, admitted.branch); !writable) return done(writable);
      mirrors_.push(remote, admitted, while_alive(done));
    });
  }

  void propose(const PullText& text, Done<Pull> done) override {
    const auto found = remotes_.find(text.repository);
    if (found == remotes_.end()) return answer(done, unknown(text.repository));
    Pull pull;
    pull.thread.url = fmt::format("branch {} in {}", text.branch, found->second.url);
    answer(done, pull);
  }

  void find_reverts(const std::string& repository, const std::string&, Time,
                    Done<std::vector<CommitMessage>> done) override {
    answer(done, no_pull_requests(repository));
  }
  void find_pull(const std::string& repository, int, Done<PullHead> done) override {
    answer(done, no_pull_requests(repository));
  }
  void mark_ready(const std::string& repository, int, Done<> done) override {
    answer(done, no_pull_requests(repository));
  }
  void review(const Review& review, Done<> done) override {
    answer(done, no_pull_requests(review.repository));
  }
  void rerun_failed_checks(const std::string& repository, const std::string&,
                           Done<> done) override {
    answer(done, no_pull_requests(repository));
  }
  void merge(const std::string& repository, int, const std::string&, const std::string&, int,
             Done<> done) override {
    answer(done, no_pull_requests(repository));
  }
  void delete_branch(const std::string& repository, int, Done<> done) override {
    answer(done, no_pull_requests(repository));
  }

 private:
  static std::unexpected<Error> no_pull_requests(const std::string& repository) {
    return refuse(
        repository + " is a local repository: it has no pull requests, reviews or checks.",
        "Work there is delivered as a branch, for a person to merge.");
  }

  static std::unexpected<Error> unknown(const std::string& repository) {
    return refuse(repository + " is not one of the local repositories.",
                  "Add its path to `repositories` under [local].");
  }

  static Result<> check_writable(const Remote& remote, const std::string& branch) {
    if (branch == remote.default_branch) return checked_out(branch, remote.url);
    return {};
  }

  // While HEAD is detached, as in a rebase, the branch that it last named stands in.
  static Result<> take_head(Remote& remote, const Result<os::Exit>& exit) {
    if (!exit) return std::unexpected{exit.error()};
    if (exit->ok()) {
      remote.default_branch = trim(exit->output).substr(std::string_view{"refs/heads/"}.size());
    } else if (exit->code != 1) {
      return fail(ErrorKind::needs_operator,
                  fmt::format("Cannot read the repository {}: {}", remote.url, complaint(*exit)),
                  "Check its path under [local].");
    }
    if (!remote.default_branch.empty()) return {};
    return fail(ErrorKind::needs_operator, fmt::format("{} is on no branch.", remote.url),
                "Check out the branch that work should start from.");
  }

  template <class T>
  void with_remote(const std::string& repository, const Done<T>& done,
                   std::function<void(const Remote&)> next) {
    const auto found = remotes_.find(repository);
    if (found == remotes_.end()) return answer(done, unknown(repository));
    auto& remote = found->second;
    os::run(loop_, operator_command(remote.url, {"symbolic-ref", "--quiet", "HEAD"}), {},
            while_alive<os::Exit>([&remote, done, next](const Result<os::Exit>& exit) {
              if (auto known = take_head(remote, exit); !known) {
                return done(std::unexpected{known.error()});
              }
              next(remote);
            }));
  }

  template <class T>
  Done<T> while_alive(Done<T> done) const {
    return [alive = std::weak_ptr{alive_}, done = std::move(done)](Result<T> result) {
      if (!alive.expired()) done(std::move(result));
    };
  }

  template <class T>
  void answer(const Done<T>& done, std::type_identity_t<Result<T>> result) {
    loop_.post([done = while_alive(done), result = std::move(result)] { done(result); });
  }

  os::Loop& loop_;
  Mirrors& mirrors_;
  std::map<std::string, Remote> remotes_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace

std::unique_ptr<Forge> make_local_forge(os::Loop& loop, Mirrors& mirrors,
                                        std::map<std::string, std::filesystem::path> repositories) {
  return std::make_unique<LocalForge>(loop, mirrors, std::move(repositories));
}

}  // namespace superagent::git
