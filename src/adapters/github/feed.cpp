#include "feed.hpp"

#include <algorithm>

#include "items.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// A change can become visible a little after the time that it bears.
constexpr Duration overlap = 30s;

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
  std::optional<Time> read_again_from;
  std::set<std::size_t> seen;
};

void Feed::start_at(Time since) {
  since_ = since;
  etag_.clear();
  seen_.clear();
}

void Feed::walk(RepoPtr repo, bool optional, Take take, Done<> done) {
  query(std::make_shared<Walk>(Walk{std::move(repo), optional, std::move(take), std::move(done)}),
        since_);
}

void Feed::query(const std::shared_ptr<Walk>& walk, Time since) {
  walk->since = since;
  // One second early, so that it does not matter whether the server counts `since` itself in.
  const auto path =
      with_query(path_, "sort=updated&direction=asc&since=" + format_time(since - 1s));
  Request request = walk->optional ? walk->repo->maybe_at(path) : walk->repo->at(path);
  if (walk->pages == 0) request.etag = etag_;
  api_.get_page(request, then(walk->done, std::bind_front(&Feed::on_page, this, walk)));
}

void Feed::on_page(const std::shared_ptr<Walk>& walk, Reply page) {
  if (!page.ok()) return walk->done({});
  if (!page.body.is_array()) page.body = Json::array();
  if (walk->pages++ == 0) walk->began_at = page.date;
  etag_.clear();

  // Asking again from the last item's time cannot skip anything, whereas a numbered page does when
  // an earlier item moves. Where only numbers will do, the next walk reads the stretch again.
  const Time last = page.body.empty() ? Time{} : updated_at(page.body.back());
  const bool by_time =
      !api_.is_gitea() && last > walk->since && std::ranges::is_sorted(page.body, {}, updated_at);

  Json fresh = Json::array();
  for (Json& item : page.body) {
    const auto hash = std::hash<std::string>{}(dump_json(item));
    // A review in this same second would change nothing here, so look once more.
    const bool settled = !is_pull(item) || updated_at(item) != page.date;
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
  // While nothing happens the address stays the same, so that its ETag can match.
  const bool moves = walk->found_any || walk->pages > 1;
  const Time resume_at =
      moves ? std::max(since_, std::min(reached, walk->began_at - overlap)) : since_;

  const auto go_on = [=, this, next = page.next, etag = page.etag] {
    if (walk->pages == 1 && resume_at == since_) etag_ = etag;
    since_ = resume_at;
    if (!more) {
      seen_ = std::move(walk->seen);
      return walk->done({});
    }
    if (by_time) return query(walk, last);
    api_.get({walk->repo->name, next},
             then(walk->done, std::bind_front(&Feed::on_page, this, walk)));
  };
  if (fresh.empty()) return go_on();
  walk->take(fresh, resume_at, then(walk->done, go_on));
}

}  // namespace superagent::github
