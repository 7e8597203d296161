#include "pull_watch.hpp"

#include <fmt/core.h>

#include "scans.hpp"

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
                                if (head().empty()) recall(*batch);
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
  active_at_ = std::max(active_at_, steady_now() - (services_.api.now() - updated_at_));
  // Reviews are delivered first, so that they do not wait for a check's log to download.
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
    checks_.look(batch, target_, quiet, then(read, [=, this] {
                   batch->commit(then(read, [=, this](bool) {
                     checks_.delivered();
                     read({});
                   }));
                 }));
  };
  each_in_turn({reviews, conflict, checks}, then(done, [=, this] { store(*batch, done); }));
}

void PullWatch::note(const Batch& batch, const Json& pull) {
  const PullHead head = head_of(pull, batch.repo()->id);
  const Json& mergeable = member(pull, "mergeable");
  const bool never_mergeable =
      services_.api.dialect().marks_drafts_in_title() && flag_at(pull, "draft");
  conflicts_ = mergeable == false && !never_mergeable;
  is_behind_ = string_at(pull, "mergeable_state") == "behind";
  if (mergeable == true || head.commit != target_.head) conflicts_since_.reset();
  if (conflicts_ && !conflicts_since_) conflicts_since_ = steady_now();

  target_ = {batch.thread_of(pull), head.commit, string_at(member(pull, "base"), "sha"),
             head.base_branch, flag_at(pull, "draft")};
  updated_at_ = updated_at(pull);
}

std::string PullWatch::cursor_name() const { return fmt::format("issue:{}/seen", number_); }

// The ETags and what they vouch for, so that a restart reads only what has changed. An App restarts
// with another token, which none of them matches.
void PullWatch::store(Batch& batch, const Done<>& done) const {
  if (services_.options.app || pull_etag_.empty()) return done({});
  const auto seen = dump_json({{"etag", pull_etag_},
                               {"title", target_.thread.title},
                               {"url", target_.thread.url},
                               {"head", target_.head},
                               {"base", target_.base},
                               {"base_branch", target_.base_branch},
                               {"draft", target_.draft},
                               {"conflicts", conflicts_},
                               {"updated_at", format_time(updated_at_)},
                               {"reviews", reviews_etag_},
                               {"checks", checks_.seen()}});
  if (batch.cursor(cursor_name()) == seen) return done({});
  batch.set_cursor(cursor_name(), seen, Batch::CursorKind::expiring);
  batch.commit(discarding(done), /*always=*/true);
}

void PullWatch::recall(const Batch& batch) {
  const Json seen = parse_json(batch.cursor(cursor_name()).value_or("{}"));
  if (!seen.contains("draft")) return;  // Release 0.3 did not store all that is needed.
  pull_etag_ = string_at(seen, "etag");
  target_ = {batch.repo()->thread(number_, string_at(seen, "title"), string_at(seen, "url")),
             string_at(seen, "head"), string_at(seen, "base"), string_at(seen, "base_branch"),
             flag_at(seen, "draft")};
  conflicts_ = flag_at(seen, "conflicts");
  if (conflicts_) conflicts_since_ = steady_now();
  updated_at_ = updated_at(seen);
  reviews_etag_ = string_at(seen, "reviews");
  checks_.recall(target_.head, member(seen, "checks"));
}

void PullWatch::add_conflict(Batch& batch) {
  const auto behind = fmt::format("issue:{}/behind/{}", number_, target_.head);
  if (is_behind_ && !batch.has_trigger(behind)) {
    batch.add_from_system(behind,
                          {.thread = target_.thread,
                           .kind = TriggerKind::conflict,
                           .text = "A rule wants the branch to be up to date with its base.",
                           .verdict = Verdict::behind,
                           .commit = target_.head});
  }
  const auto key = fmt::format("issue:{}/conflict/{}", number_, target_.head);
  if (!conflicts_ || batch.has_trigger(key)) return;
  active_at_ = steady_now();
  if (steady_now() - *conflicts_since_ < services_.options.poll_interval * conflict_polls) return;
  batch.add_from_system(
      key, {.thread = target_.thread,
            .kind = TriggerKind::conflict,
            .text = "The pull request conflicts with its base, " + target_.base_branch + ".",
            .commit = target_.head});
}

}  // namespace superagent::github
