#include "feed.hpp"

#include <algorithm>

#include "items.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// A change can become visible a little after the time that it bears.
constexpr Duration overlap = 30s;
// Now and then it takes much longer. GitHub promises no bound.
constexpr Duration max_lag = 10min;

std::size_t hash_of(const Json& item) { return std::hash<std::string>{}(dump_json(item)); }

// A query starts one second early, so that it does not matter whether the server counts `since`
// itself in.
Time first_listed(Time since) { return since - 1s; }

}  // namespace

struct Feed::Walk {
  RepoPtr repo;
  bool optional = false;
  Take take;
  Done<> done;
  Time since{};     // Of the query under way.
  Time began_at{};  // By GitHub's clock.
  int pages = 0;
  bool found_any = false;
  std::optional<Time> newest;
  std::optional<Time> read_again_from;
  std::set<std::size_t> seen;
};

void Feed::start_at(Time since) {
  since_ = since;
  etag_.clear();
  newest_.reset();
  seen_.clear();
}

void Feed::walk(RepoPtr repo, bool optional, Take take, Done<> done) {
  const auto second = std::make_shared<Walk>(Walk{repo, optional, take, done});
  const Done<> walked = then(done, [this, second] { sweep(second); });
  query(std::make_shared<Walk>(Walk{std::move(repo), optional, std::move(take), walked}), since_);
}

void Feed::move_to(Time since, Time now) {
  if (since > since_ && !sweep_) {
    sweep_ = Sweep{std::max(since_, now - max_lag), now + max_lag + 2 * overlap};
  }
  if (sweep_) sweep_->seen.insert(seen_.begin(), seen_.end());
  since_ = since;
}

// Only activity moves the feed, so a quiet list is never swept.
void Feed::sweep(const std::shared_ptr<Walk>& walk) {
  const Time now = std::chrono::floor<std::chrono::seconds>(api_.now());
  if (!sweep_ || now < sweep_->due_at) return walk->done({});
  const auto path = with_query(
      path_, "sort=updated&direction=asc&since=" + format_time(first_listed(sweep_->from)));
  const auto late = std::make_shared<Json>(Json::array());
  const auto sift = [=, this](const Json& items) {
    for (const Json& item : items) {
      if (updated_at(item) >= first_listed(since_)) continue;
      const auto hash = hash_of(item);
      if (!sweep_->seen.contains(hash)) late->push_back(item);
      walk->seen.insert(hash);
    }
    return true;
  };
  const Done<> swept = then(walk->done, [=, this] {
    sweep_.reset();
    if (since_ > now - max_lag) {
      sweep_ = Sweep{now - max_lag, now + max_lag + 2 * overlap, std::move(walk->seen)};
    }
    walk->done({});
  });
  api_.each_page(walk->repo->maybe_at(path), sift, then(swept, [=, this] {
                   if (late->empty()) return swept({});
                   walk->take({std::move(*late), since_}, swept);
                 }));
}

void Feed::query(const std::shared_ptr<Walk>& walk, Time since) {
  walk->since = since;
  const auto path =
      with_query(path_, "sort=updated&direction=asc&since=" + format_time(first_listed(since)));
  Request request = walk->optional ? walk->repo->maybe_at(path) : walk->repo->at(path);
  if (walk->pages == 0) {
    // Unlike the list's own ETag, this one is at hand again soon after a restart or a new token.
    const auto of_empty = newest_ ? "" : api_.etag_of_empty_list(request.scope);
    request.etag = of_empty.empty() ? etag_ : of_empty;
  }
  api_.get_page(request, then(walk->done, std::bind_front(&Feed::on_page, this, walk)));
}

void Feed::on_unchanged(const std::shared_ptr<Walk>& walk, Time now) {
  const Time resume_at = now - overlap;
  if (!newest_ || *newest_ >= first_listed(resume_at) || resume_at <= since_) return walk->done({});
  walk->take({Json::array(), resume_at, /*is_idle=*/true}, then(walk->done, [=, this] {
               move_to(resume_at, now);
               start_at(resume_at);
               walk->done({});
             }));
}

// Hands over the items of a page that the last walk did not see, then asks for what follows.
void Feed::on_page(const std::shared_ptr<Walk>& walk, Reply page) {
  if (page.unchanged()) return on_unchanged(walk, page.date);
  if (!page.ok()) return walk->done({});
  if (!page.body.is_array()) page.body = Json::array();
  if (walk->pages++ == 0) walk->began_at = page.date;
  etag_.clear();

  // Asking again from the last item's time cannot skip anything, whereas a numbered page does when
  // an earlier item moves. Where only numbers will do, the next walk reads the stretch again.
  const Time last = page.body.empty() ? Time{} : updated_at(page.body.back());
  const bool by_time = api_.dialect().sorts_by_update && last > walk->since &&
                       std::ranges::is_sorted(page.body, {}, updated_at);

  Json fresh = Json::array();
  for (Json& item : page.body) {
    const Time changed_at = updated_at(item);
    walk->newest = std::max(walk->newest.value_or(changed_at), changed_at);
    const auto hash = hash_of(item);
    // A review in this same second would change nothing here, so look once more.
    const bool settled = !is_pull(item) || changed_at != page.date;
    const bool known = seen_.contains(hash) || walk->seen.contains(hash);
    if (settled) walk->seen.insert(hash);
    if (!settled) page.etag.clear();
    if (!known) fresh.push_back(std::move(item));
  }
  walk->found_any = walk->found_any || !fresh.empty();

  const bool more = !page.next.empty();
  if (more && !by_time && walk->found_any && !walk->read_again_from) {
    walk->read_again_from = walk->since;
  }
  const Time reached =
      walk->read_again_from.value_or(!more ? Time::max() : (by_time ? last : walk->since));
  const Time furthest = std::max(since_, std::min(reached, walk->began_at - overlap));
  const bool is_idle =
      !more && furthest > since_ && walk->newest && *walk->newest < first_listed(furthest);
  // While nothing happens the address stays the same, so that its ETag can match.
  const Time resume_at = walk->found_any || walk->pages > 1 || is_idle ? furthest : since_;

  const auto go_on = [=, this, next = page.next, etag = page.etag] {
    if (walk->pages == 1 && resume_at == since_) etag_ = etag;
    move_to(resume_at, walk->began_at);
    if (sweep_) sweep_->seen.insert(walk->seen.begin(), walk->seen.end());
    newest_ = is_idle ? std::nullopt : walk->newest;
    if (!more) {
      seen_ = std::move(walk->seen);
      return walk->done({});
    }
    if (by_time) return query(walk, last);
    api_.get({walk->repo->name, next},
             then(walk->done, std::bind_front(&Feed::on_page, this, walk)));
  };
  if (fresh.empty() && !is_idle) return go_on();
  walk->take({std::move(fresh), resume_at, is_idle}, then(walk->done, go_on));
}

}  // namespace superagent::github
