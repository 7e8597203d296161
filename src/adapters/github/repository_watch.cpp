#include "repository_watch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "concurrently.hpp"
#include "scans.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// A repository's name, visibility and state are read again after this many poll intervals.
constexpr int polls_per_refresh = 12;
constexpr std::size_t max_titles = 200;
constexpr Duration short_survey = 24h;

std::string cursor_name(const Feed& feed) {
  return feed.path().substr(1, feed.path().find('?') - 1);
}

std::string description_key(const std::string& repository) {
  return fmt::format("{}/repository/{}", source_name, repository);
}

// The time from which a list's newest page holds every item, if there is one.
std::optional<Time> complete_from(const Reply& newest, Time since, const Dialect& dialect) {
  if (newest.next.empty()) return since;
  if (!dialect.sorts_by_update || !std::ranges::is_sorted(newest.body, std::greater{}, updated_at))
    return {};
  return updated_at(newest.body.back()) + 1s;
}

}  // namespace

RepositoryWatch::RepositoryWatch(Services& services, Intake& intake, std::string name)
    : services_{services},
      intake_{intake},
      name_{std::move(name)},
      issues_{services.api, "/issues?state=all"},
      comments_{services.api, "/issues/comments"},
      review_comments_{services.api, "/pulls/comments"},
      rescans_{services, intake} {
  if (const auto stored = intake_.cursor(description_key(name_))) {
    services_.repositories.recall(name_, *stored);
  }
}

void RepositoryWatch::poll(std::optional<Time> new_from, Done<std::optional<Error>> done) {
  const Duration max_age = failed_ ? 0ms : services_.options.poll_interval * polls_per_refresh;
  failed_ = true;
  const auto opened = [=, this](const RepoPtr& repo) {
    store_description(repo);
    const Done<> polled = then(done, [=, this] {
      failed_ = false;
      done(repo->problem() ? repo->problem() : rescans_.problem());
    });
    const auto batch = std::make_shared<Batch>(services_, intake_, repo);
    if (!batch->baseline()) return first_contact(batch, new_from, polled);
    resume(batch, then(polled, [=, this] { walk_feeds(repo, nullptr, polled); }));
  };
  services_.repositories.open(name_, then(done, opened), max_age);
}

// This only saves one rate-limited request at a restart, so nothing waits for it. An App restarts
// with another token, which no stored ETag matches.
void RepositoryWatch::store_description(const RepoPtr& repo) {
  if (services_.options.app || std::exchange(described_, repo) == repo) return;
  const auto key = description_key(name_);
  const auto description = services_.repositories.description(name_);
  if (description.empty() || intake_.cursor(key) == description) return;
  intake_.receive({.cursors = {{key, description}}}, [](const Result<Tally>&) {});
}

// Notes which of the latest items mention the agent already, and all that bears the current second,
// which by its time alone could not be told from what comes next.
void RepositoryWatch::first_contact(const BatchPtr& batch, std::optional<Time> new_from,
                                    Done<> done) {
  const auto survey = [=, this](const Newest& issues, const Newest& comments) {
    const Time start = new_from.value_or(issues.page.date);
    const auto issues_from = complete_from(issues.page, issues.since, services_.api.dialect());
    const auto comments_from =
        complete_from(comments.page, comments.since, services_.api.dialect());
    batch->set_baseline({start, issues_from.value_or(start), comments_from.value_or(start)});
    bool is_busy = !issues_from || !comments_from;
    const auto remember = [&](const Note& note) {
      is_busy = is_busy || note.changed_at >= start;
      active_at_ = std::max(active_at_, note.changed_at);
      if (note.created_at < start) batch->remember_old(note);
    };
    for (const Json& issue : issues.page.body) remember(note_of_issue(issue));
    for (const Json& comment : comments.page.body) remember(note_of_comment(comment));

    announced_ = nullptr;
    if (!is_busy || new_from) return resume(batch, done);
    for (Feed* feed : {&issues_, &comments_, &review_comments_}) feed->start_at(start);
    batch->set_muted(true);
    walk_feeds(batch->repo(), batch, then(done, [=, this] { resume(batch, done); }));
  };
  read_newest(batch->repo(), issues_, then(done, [=, this](Newest issues) {
                read_newest(batch->repo(), comments_,
                            then(done, std::bind_front(survey, std::move(issues))));
              }));
}

// In a very large repository GitHub times out on a list that has no recent `since`.
void RepositoryWatch::read_newest(const RepoPtr& repo, const Feed& feed, const Done<Newest>& done) {
  const auto path = with_query(feed.path(), "sort=updated&direction=desc");
  services_.api.get_page(repo->at(path), [=, this](Result<Reply> page) {
    if (page) return done(Newest{std::move(*page)});
    if (page.error().kind != ErrorKind::transient) return done(std::unexpected{page.error()});
    const Time since = std::chrono::floor<std::chrono::seconds>(services_.api.now() - short_survey);
    services_.api.get_page(
        repo->at(with_query(path, "since=" + format_time(since))),
        then(done, [=](Reply recent) { done(Newest{std::move(recent), since}); }));
  });
}

// Tells the engine of the repository, and puts the feeds at their cursors, where either is due.
void RepositoryWatch::resume(const BatchPtr& batch, Done<> done) {
  const RepoPtr repo = batch->repo();
  const bool same = announced_ && announced_->id == repo->id;
  if (same && announced_->is_public == repo->is_public) return done({});
  const Time start = batch->baseline()->start;
  rescans_.recall(*batch);
  for (Feed* feed : {&issues_, &comments_, &review_comments_}) {
    const Time since = parse_time(batch->cursor(cursor_name(*feed)).value_or("")).value_or(start);
    feed->start_at(since);
    if (since > start) active_at_ = std::max(active_at_, since);
  }
  batch->commit(then(done,
                     [=, this](bool) {
                       announced_ = repo;
                       done({});
                     }),
                /*always=*/true);
}

void RepositoryWatch::walk_feeds(const RepoPtr& repo, const BatchPtr& muted, Done<> done) {
  if (titles_.size() > max_titles) titles_.clear();
  const auto step = [&](Feed& feed, Examine examine) -> Step {
    return std::bind_front(&RepositoryWatch::walk, this, std::ref(feed), examine, repo, muted);
  };
  std::vector steps{step(issues_, &RepositoryWatch::examine_issues),
                    step(comments_, &RepositoryWatch::examine_comments)};
  if (services_.api.dialect().has_review_threads) {
    steps.push_back(step(review_comments_, &RepositoryWatch::examine_review_comments));
  }
  if (!muted) steps.emplace_back(std::bind_front(&Rescans::scan_due, &rescans_, repo));
  each_in_turn(std::move(steps), std::move(done));
}

// Each page is one delivery, except in a first contact, where all goes into `muted`.
void RepositoryWatch::walk(Feed& feed, Examine examine, const RepoPtr& repo, const BatchPtr& muted,
                           Done<> done) {
  const auto take = [=, this, &feed](Feed::News news, const Done<>& taken) {
    const auto batch = muted ? muted : std::make_shared<Batch>(services_, intake_, repo);
    Json touched = Json::array();
    for (Json& item : news.items) {
      const Time changed_at = updated_at(item);
      if (changed_at < batch->baseline()->start) continue;
      touched.push_back(std::move(item));
      if (!muted) active_at_ = std::max(active_at_, changed_at);
    }
    const Time resume_at = news.resume_at;
    const bool always = news.is_idle;
    (this->*examine)(batch, touched, then(taken, [=, this, &feed] {
                       if (muted) return taken({});
                       batch->set_cursor(cursor_name(feed), format_time(resume_at));
                       batch->commit(discarding(taken), always || rescans_.any());
                     }));
  };
  feed.walk(repo, /*optional=*/&feed == &review_comments_, take, std::move(done));
}

void RepositoryWatch::examine_issues(const BatchPtr& batch, const Json& issues, Done<> done) {
  std::vector<Step> steps;
  for (const Json& issue : issues) {
    titles_[integer_at(issue, "number")] = string_at(issue, "title");
    batch->add_issue(issue);
    const auto kept = std::make_shared<const Json>(issue);
    steps.emplace_back([=, this](const Done<>& scanned) {
      scan_issue(services_, batch, *kept, /*has_failed=*/false,
                 rescans_.catching(batch, integer_at(*kept, "number"), scanned));
    });
  }
  run_concurrently(std::move(steps), std::move(done));
}

void RepositoryWatch::examine_comments(const BatchPtr& batch, const Json& comments, Done<> done) {
  for (const Json& comment : comments) {
    const auto title = titles_.find(parent_number(comment));
    batch->add_comment(comment, title == titles_.end() ? "" : title->second);
  }
  done({});
}

void RepositoryWatch::examine_review_comments(const BatchPtr& batch, const Json& comments,
                                              Done<> done) {
  std::vector<Step> steps;
  std::set<std::int64_t> pulls;
  for (const Json& comment : comments) {
    const auto number = parent_number(comment);
    if (!batch->wants_review_comment(comment) || !pulls.insert(number).second) continue;
    const auto url = string_at(comment, "html_url");
    const ReviewScan scan{
        batch->repo()->thread(number, titles_[number], url.substr(0, url.find('#'))),
        /*comments_changed=*/true};
    steps.emplace_back([=, this](const Done<>& scanned) {
      scan_reviews(services_.api, batch, scan,
                   discarding(rescans_.catching(batch, number, scanned)));
    });
  }
  run_concurrently(std::move(steps), std::move(done));
}

}  // namespace superagent::github
