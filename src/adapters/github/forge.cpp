// The Forge port: clones and pushes through git, and pull requests through pulls.hpp.

#include <functional>

#include "items.hpp"
#include "pulls.hpp"
#include "services.hpp"
#include "tracker.hpp"

namespace superagent::github {
namespace {

class GitHubForge final : public Forge {
 public:
  GitHubForge(Services& services, git::Mirrors& mirrors) : services_{services}, mirrors_{mirrors} {}

  Tracker* tracker() override { return tracker_.get(); }
  ForgeReader* reader() override { return reader_.get(); }

  void checkout(const CheckoutRequest& request, Done<Checkout> done) override {
    with_remote(request.repository, done, [=, this](const git::Remote& remote, const auto& ended) {
      mirrors_.checkout(remote, narrowed(request), ended);
    });
  }

  void admit(const Candidate& candidate, Done<Admission> done) override {
    with_remote(candidate.repository, done,
                [=, this](const git::Remote& remote, const auto& ended) {
                  mirrors_.admit(remote, narrowed(candidate), ended);
                });
  }

  void show_commits(const std::string& repository, const std::string& commit,
                    Done<std::string> done) override {
    with_remote(repository, done, [=, this](const git::Remote& remote, const auto& ended) {
      mirrors_.show_commits(remote, commit, ended);
    });
  }

  void show_change(const std::string& repository, const std::string& commit,
                   const std::string& base_branch, Done<Change> done) override {
    with_remote(repository, done, [=, this](const git::Remote& remote, const auto& ended) {
      mirrors_.show_change(remote, commit, base_branch, ended);
    });
  }

  void push(const std::string& repository, const Admission& admitted, Done<> done) override {
    with_remote(repository, done, [=, this](const git::Remote& remote, const auto& ended) {
      mirrors_.push(remote, admitted, ended);
    });
  }

  void propose(const PullText& text, Done<Pull> done) override {
    services_.repositories.open(text.repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::propose(services_, repo, text, done);
                                }));
  }

  void find_reverts(const std::string& repository, const std::string& branch, Time since,
                    Done<std::vector<CommitMessage>> done) override {
    with_remote(repository, done, [=, this](const git::Remote& remote, const auto& ended) {
      mirrors_.find_reverts(remote, branch, since, ended);
    });
  }

  void find_pull(const std::string& repository, int number, Done<PullHead> done) override {
    with_pull(repository, number, done,
              [done](const RepoPtr& repo, const Json& pull) { done(head_of(pull, repo->id)); });
  }

  void mark_ready(const std::string& repository, int number, Done<> done) override {
    with_pull(repository, number, done, [=, this](const RepoPtr& repo, const Json& pull) {
      github::mark_ready(services_, repo, pull, done);
    });
  }

  void review(const Review& review, Done<> done) override {
    with_pull(review.repository, review.number, done,
              [=, this](const RepoPtr& repo, const Json& pull) {
                submit_review(services_, repo, pull, review, done);
              });
  }

  void rerun_failed_checks(const std::string& repository, const std::string& commit,
                           Done<> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::rerun_failed_checks(services_, repo, commit, done);
                                }));
  }

  void merge(const std::string& repository, int number, const std::string& commit,
             const std::string& approved, int max_lines, Done<> done) override {
    with_pull(repository, number, done, [=, this](const RepoPtr& repo, const Json& pull) {
      github::merge(services_, repo, pull, commit, approved, max_lines, done);
    });
  }

  void delete_branch(const std::string& repository, int number, Done<> done) override {
    with_pull(repository, number, done, [=, this](const RepoPtr& repo, const Json& pull) {
      github::delete_branch(services_, repo, pull, done);
    });
  }

 private:
  // A public repository gets no private submodule. `doctor` cannot tell which is which.
  template <class Wish>
  Wish narrowed(Wish wish) const {
    const auto is_public = [this](const std::string& name) {
      const auto repo = services_.repositories.known(name);
      return repo && repo->is_public;
    };
    if (is_public(wish.repository)) std::erase_if(wish.readable, std::not_fn(is_public));
    return wish;
  }

  template <class T, class Next>
  void with_remote(const std::string& repository, const Done<T>& done, Next next) {
    const auto opened = [=, this](const RepoPtr& repo) {
      services_.api.token_for_git(repository, then(done, [=, this](const std::string& token) {
                                    const Done<T> ended =
                                        services_.lifetime.guard(excusing(repository, token, done));
                                    next(remote_of(*repo, token), ended);
                                  }));
    };
    // The default branch is the one that we never push to, so it must not be long out of date.
    services_.repositories.open(repository, then(done, opened), 1min);
  }

  // What git takes for a matter for the operator is none if an App's token was new, or has ended.
  template <class T>
  Done<T> excusing(const std::string& repository, const std::string& token, const Done<T>& done) {
    if (!services_.options.app) return done;
    return [=, this, used_at = steady_now()](const Result<T>& result) {
      if (result || result.error().kind != ErrorKind::needs_operator) return done(result);
      // This read replaces a token that has ended.
      const auto read = [=, this](const Result<RepoPtr>&) {
        if (!services_.api.may_mend(repository, token, used_at)) return done(result);
        done(std::unexpected{Error{ErrorKind::transient, result.error().cause, "", 1s}});
      };
      services_.repositories.open(repository, read, 0ms);
    };
  }

  template <class T, class Next>
  void with_pull(const std::string& repository, int number, const Done<T>& done, Next next) {
    services_.repositories.open(
        repository, then(done, [=, this](const RepoPtr& repo) {
          services_.api.get(repo->at("/pulls/" + std::to_string(number)),
                            then(done, [=](const Reply& pull) { next(repo, pull.body); }));
        }));
  }

  git::Remote remote_of(const Repo& repo, const std::string& token) const {
    const Identity& identity = services_.repositories.identity();
    return {.repository = repo.name,
            .url = repo.clone_url,
            .default_branch = repo.default_branch,
            .token = token,
            .author_name = identity.login,
            .author_email = identity.email,
            .signing_key = services_.options.signing_key};
  }

  Services& services_;
  git::Mirrors& mirrors_;
  std::unique_ptr<Tracker> tracker_ = make_tracker(services_);
  std::unique_ptr<ForgeReader> reader_ = make_reader(services_);
};

}  // namespace

std::unique_ptr<Forge> make_forge(Services& services, git::Mirrors& mirrors) {
  return std::make_unique<GitHubForge>(services, mirrors);
}

}  // namespace superagent::github
