#include "rescans.hpp"

#include <fmt/core.h>

#include "scans.hpp"
#include "superagent/base/backoff.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr const char* cursor_name = "rescans";
constexpr int failures_worth_showing = 3;
constexpr int max_rounds = 180;
constexpr std::size_t max_per_poll = 2;

}  // namespace

void Rescans::recall(const Batch& batch) {
  failed_.clear();
  for (const auto& number : split(batch.cursor(cursor_name).value_or(""), ' ')) {
    failed_[leading_number(number)];
  }
}

void Rescans::store(Batch& batch, std::int64_t without) const {
  std::string numbers;
  for (const auto& [number, _] : failed_) {
    if (number != without) numbers += fmt::format("{} ", number);
  }
  batch.set_cursor(cursor_name, numbers);
}

void Rescans::note(std::int64_t number, const Error& error) {
  Failed& failed = failed_[number];
  const Duration interval = services_.options.poll_interval;
  failed.due_at = steady_now() + backoff(interval, failed.times++, interval * max_rounds) / 2;
  failed.error = error;
}

Done<> Rescans::catching(const BatchPtr& batch, std::int64_t number, const Done<>& done) {
  return [=, this](const Result<>& scanned) {
    // A rate limit is no fault of this one's.
    if (scanned || scanned.error().retry_after > 0ms) return done(scanned);
    // Else a busy one would never be due.
    if (!failed_.contains(number)) note(number, scanned.error());
    store(*batch);
    done({});
  };
}

void Rescans::scan_due(const RepoPtr& repo, Done<> done) {
  std::vector<Step> steps;
  for (const auto& [number, failed] : failed_) {
    if (steps.size() == max_per_poll) break;
    if (steady_now() < failed.due_at) continue;
    steps.emplace_back(std::bind_front(&Rescans::scan, this, repo, number));
  }
  in_turn(std::move(steps), std::move(done));
}

void Rescans::scan(const RepoPtr& repo, std::int64_t number, const Done<>& done) {
  const auto batch = std::make_shared<Batch>(services_, intake_, repo);
  const Done<> scanned = [=, this](const Result<>& result) {
    if (!result) {
      note(number, result.error());
      return batch->commit(discarding(done));
    }
    store(*batch, number);
    batch->commit(then(done,
                       [=, this](bool) {
                         failed_.erase(number);
                         done({});
                       }),
                  /*always=*/true);
  };
  services_.api.get(repo->maybe_at(fmt::format("/issues/{}", number)),
                    then(scanned, [=, this](const Reply& issue) {
                      // It may have been deleted, or moved to another repository.
                      const auto moved_to = number_after(issue.url, "/repositories/");
                      if (!issue.ok() || (moved_to != 0 && moved_to != repo->id))
                        return scanned({});
                      scan_issue(services_, batch, issue.body, /*has_failed=*/true, scanned);
                    }));
}

std::optional<Error> Rescans::problem() const {
  for (const auto& [number, failed] : failed_) {
    if (failed.times < failures_worth_showing) continue;
    Error error = failed.error;
    error.cause = fmt::format("Reviews and assignments of #{} wait, since it cannot be read. {}",
                              number, error.cause);
    return error;
  }
  return {};
}

}  // namespace superagent::github
