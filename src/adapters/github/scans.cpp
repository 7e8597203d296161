#include "scans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reviews.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t latest_events = 100;
// GitHub times out on some full pages, and serves smaller ones.
constexpr std::size_t small_page = 25;

// The ways in which `issue` asks for the agent now.
std::set<AskKind> standing_asks(const Batch& batch, const Json& issue) {
  std::set<AskKind> kinds;
  const auto look = [&](AskKind kind, std::string_view list, const char* key) {
    const auto asks = [&](const Json& entry) { return batch.asks(kind, Json{{key, entry}}); };
    if (std::ranges::any_of(member(issue, list), asks)) kinds.insert(kind);
  };
  look(AskKind::assigned, "assignees", "assignee");
  look(AskKind::review_requested, "requested_reviewers", "requested_reviewer");
  look(AskKind::review_requested, "requested_teams", "requested_team");
  look(AskKind::labeled, "labels", "label");
  return kinds;
}

void add_latest_ask(Batch& batch, AskKind kind, const Json& issue, const Json& events) {
  const auto latest = std::find_if(events.rbegin(), events.rend(), [&](const Json& event) {
    return string_at(event, "event") == name_of(kind) && batch.asks(kind, event);
  });
  if (latest == events.rend()) return;
  const Time at = time_at(*latest, "created_at");
  if (at < batch.baseline()->start) return;
  // The `actor` of an assignment can be the assignee.
  const Json& assigner = member(*latest, "assigner");
  batch.add_ask(kind, Origin::poll, issue,
                assigner.is_object() ? assigner : member(*latest, "actor"), at);
}

void scan_state(Api& api, const BatchPtr& batch, const Json& issue, std::set<AskKind> kinds,
                const Done<>& done) {
  if (string_at(issue, "state") == "closed") {
    if (time_at(issue, "closed_at") >= batch->baseline()->start) batch->add_closed(issue);
    return done({});
  }
  if (kinds.empty() || !api.dialect().has_issue_events) return done({});
  const auto path = fmt::format("/issues/{}/events", integer_at(issue, "number"));
  api.get_tail(batch->repo()->maybe_at(path), latest_events, then(done, [=](const Reply& events) {
                 for (const AskKind kind : kinds) add_latest_ask(*batch, kind, issue, events.body);
                 done({});
               }));
}

}  // namespace

void scan_reviews(Api& api, const BatchPtr& batch, const ReviewScan& scan, Done<std::string> done) {
  const auto pull_path = fmt::format("/pulls/{}", number_after(scan.thread.key, "#"));
  Request request = batch->repo()->maybe_at(pull_path + "/reviews");
  request.etag = scan.etag;
  request.page_size = scan.page_size;
  api.get_all(request, then(done, [=, &api](Reply reply) {
                const auto reviews = std::make_shared<const Reply>(std::move(reply));
                batch->note_own_reviews(scan.thread, reviews->body);
                const auto wanted = [&](const Json& review) { return batch->wants_review(review); };
                const bool by_review = !api.dialect().has_review_threads;
                const bool may_have_replies = by_review && !reviews->body.empty();
                if (!scan.comments_changed && !may_have_replies &&
                    std::ranges::none_of(reviews->body, wanted)) {
                  return done(reviews->etag);
                }
                const Done<Json> add = then(done, [=](const Json& comments) {
                  batch->add_reviews(scan.thread, reviews->body, comments);
                  done(reviews->etag);
                });
                Request list = batch->repo()->maybe_at(pull_path + "/comments");
                list.page_size = scan.page_size;
                read_review_comments(api, batch->repo(), list, reviews->body, add);
              }));
}

void scan_issue(Services& services, const BatchPtr& batch, const Json& issue, bool has_failed,
                Done<> done) {
  Api& api = services.api;
  auto kinds = standing_asks(*batch, issue);
  if (!is_pull(issue)) return scan_state(api, batch, issue, std::move(kinds), done);
  // Only the pull request itself says whose review it wants, and on older servers whether it was
  // merged.
  const bool says_all =
      string_at(issue, "state") == "closed" && member(issue, "pull_request").contains("merged_at");
  const auto scan_pull = [=, &services](Reply reply) {
    if (!reply.ok()) return done({});
    const auto pull = std::make_shared<const Json>(std::move(reply.body));
    if (string_at(*pull, "state") == "open") batch->add_open(*pull, reply.date);
    const Done<> scan = then(done, [=, &services] {
      auto all = standing_asks(*batch, *pull);
      all.insert(kinds.begin(), kinds.end());
      scan_state(services.api, batch, *pull, all, done);
    });
    if (member(*pull, "requested_teams").empty()) return scan({});
    services.people.read_teams(batch->repo(), scan);
  };
  const auto path = fmt::format("/pulls/{}", integer_at(issue, "number"));
  // Callbacks are copied often, so they must not hold JSON by value.
  const auto kept = std::make_shared<const Json>(issue);
  const ReviewScan reviews{.thread = batch->thread_of(issue),
                           .comments_changed = has_failed,
                           .page_size = has_failed ? small_page : 0};
  scan_reviews(api, batch, reviews, then(done, [=, &api](const std::string&) {
                 if (says_all) return scan_state(api, batch, *kept, {}, done);
                 api.get(batch->repo()->maybe_at(path), then(done, scan_pull));
               }));
}

}  // namespace superagent::github
