#include "pull_watch.hpp"

#include <fmt/core.h>

#include "details.hpp"

namespace superagent::github {
namespace {

// A conflict counts once it has lasted this many poll intervals.
constexpr int conflict_polls = 4;

}  // namespace

void PullWatch::poll(bool quiet, Done<> done) {
  services_.repositories.open(repository_, then(done, [=, this](const RepoPtr& repo) {
                                const auto batch =
                                    std::make_shared<Batch>(services_, intake_, repo);
                                if (!batch->baseline()) return done({});
                                Request request = repo->at(fmt::format("/pulls/{}", number_));
                                request.etag = pull_etag_;
                                services_.api.get(request, then(done, [=, this](const Reply& pull) {
                                                    on_pull(batch, pull, quiet, done);
                                                  }));
                              }));
}

void PullWatch::on_pull(const BatchPtr& batch, const Reply& pull, bool quiet, const Done<>& done) {
  if (!pull.unchanged()) {
    if (string_at(pull.body, "state") == "closed") {
      pull_etag_.clear();
      batch->add_closed(pull.body);
      return batch->commit(discarding(done));
    }
    pull_etag_ = pull.etag;
    note(*batch, pull.body);
  }
  // People's words go first, and do not wait for a log.
  const auto reviews = [=, this](const Done<>& read) {
    if (quiet) return read({});
    scan_reviews(services_.api, batch, {.thread = target_.thread, .etag = reviews_etag_},
                 then(read, [=, this](const std::string& etag) {
                   batch->commit(then(read, [=, this](bool) {
                     reviews_etag_ = etag;
                     read({});
                   }));
                 }));
  };
  const auto conflict = [=, this](const Done<>& stored) {
    add_conflict(*batch);
    batch->commit(discarding(stored));
  };
  const auto checks = [=, this](const Done<>& read) {
    checks_.look(batch, target_, then(read, [=, this] {
                   batch->commit(then(read, [=, this](bool) {
                     checks_.delivered();
                     read({});
                   }));
                 }));
  };
  each_in_turn({reviews, conflict, checks}, done);
}

void PullWatch::note(const Batch& batch, const Json& pull) {
  const PullHead head = head_of(pull, batch.repo()->id);
  const Json& mergeable = member(pull, "mergeable");
  // Gitea calls every draft unmergeable.
  conflicts_ = mergeable == false && !(services_.api.is_gitea() && flag_at(pull, "draft"));
  if (mergeable == true || head.commit != target_.head) conflicts_since_.reset();
  if (conflicts_ && !conflicts_since_) conflicts_since_ = steady_now();

  const auto base = string_at(member(pull, "base"), "sha");
  target_ = {batch.thread_of(pull), head.commit, base.empty() ? head.base_branch : base};
  base_branch_ = head.base_branch;
  active_at_ = std::max(active_at_, steady_now() - (services_.api.now() - updated_at(pull)));
}

void PullWatch::add_conflict(Batch& batch) {
  const auto key = fmt::format("issue:{}/conflict/{}", number_, target_.head);
  if (!conflicts_ || batch.has_trigger(key)) return;
  active_at_ = steady_now();
  if (steady_now() - *conflicts_since_ < services_.options.poll_interval * conflict_polls) return;
  batch.add_from_system(key,
                        {.thread = target_.thread,
                         .kind = TriggerKind::conflict,
                         .text = "The pull request conflicts with its base, " + base_branch_ + ".",
                         .commit = target_.head});
}

}  // namespace superagent::github
