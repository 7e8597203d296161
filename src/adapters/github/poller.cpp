#include "poller.hpp"

#include <algorithm>

#include "superagent/base/log.hpp"

namespace superagent::github {
namespace {

constexpr int rounds_per_listing = 120;
constexpr int max_retry_rounds = 12;
constexpr int failures_worth_showing = 3;
constexpr int max_running = 40;
// How far back a repository that appears while we run is read.
constexpr Duration max_look_back = 15min;
constexpr Duration warning_of_expiry = 7 * 24h;

std::string part(const std::string& name = {}) {
  return std::string{source_name} + (name.empty() ? "" : " " + name);
}

std::optional<Error> expiry_of_token(const Api& api) {
  const auto end = api.token_expires_at();
  if (!end || *end - api.now() > warning_of_expiry) return {};
  return Error{ErrorKind::needs_operator, "The agent's token expires at " + format_time(*end) + ".",
               "Give it a new one, and restart."};
}

}  // namespace

Poller::Poller(Services& services, Intake& intake)
    : services_{services}, intake_{intake}, timer_{services.loop} {
  for (const auto& name : services_.options.repositories) {
    if (name.ends_with("/*")) patterns_[name];
  }
  timer_.start(0ms, [this] { round(); });
}

void Poller::round() {
  const Duration interval = services_.options.poll_interval;
  if (signed_in_) {
    timer_.start(interval, [this] { round(); });
    for (auto& [name, pattern] : patterns_) expand(name, pattern);
    update_watches();
    poll_due();
    intake_.set_problem(part("token"), expiry_of_token(services_.api));
    return check_ready();
  }
  services_.repositories.sign_in([this, interval](const Result<Identity>& identity) {
    signed_in_ = identity.has_value();
    intake_.set_problem(part(), signed_in_ ? std::nullopt : std::optional{identity.error()});
    if (signed_in_) return round();
    if (sign_in_failures_ == 0) log::warning("github: {}", identity.error().message());
    timer_.start(interval * std::min(++sign_in_failures_, max_retry_rounds), [this] { round(); });
  });
}

void Poller::expand(const std::string& name, Pattern& pattern) {
  if (steady_now() < pattern.due_at) return;
  pattern.due_at = Time::max();
  services_.repositories.expand(name, [=, this, &pattern](Result<std::vector<std::string>> names) {
    pattern.failures = names ? 0 : pattern.failures + 1;
    const int rounds = names ? rounds_per_listing : std::min(pattern.failures, max_retry_rounds);
    pattern.due_at = steady_now() + services_.options.poll_interval * rounds;
    if (!names) {
      if (report(name, names.error(), pattern.failures)) pattern.settled = true;
      return check_ready();
    }
    intake_.set_problem(part(name), std::nullopt);
    pattern.names = std::move(*names);
    pattern.settled = true;
    update_watches();
    if (!ready_at_) poll_due();
    check_ready();
  });
}

void Poller::update_watches() {
  for (auto& [_, watch] : watches_) watch.wanted = false;
  const auto watch_repository = [this](const std::string& name) {
    Watch& watch = watches_[name];
    watch.wanted = true;
    if (watch.of_repository) return;
    watch.repository = name;
    watch.of_repository = std::make_unique<RepositoryWatch>(services_, intake_, name);
    watch.poll_state = {.is_repository = true, .is_new = true, .added_at = steady_now()};
  };
  for (const auto& name : services_.options.repositories) {
    if (!patterns_.contains(name)) watch_repository(name);
  }
  for (const auto& [_, pattern] : patterns_) std::ranges::for_each(pattern.names, watch_repository);

  for (const FollowedPull& pull : intake_.followed_pulls()) {
    if (pull.number == 0 || !watches_.contains(pull.repository)) continue;
    // One that has left its owner's list stays, so that `status` says what became of it.
    watches_[pull.repository].wanted = true;
    Watch& watch = watches_[fmt::format("{}#{}", pull.repository, pull.number)];
    watch.wanted = true;
    watch.poll_state.active_at =
        std::max(watch.poll_state.active_at, steady_now() - (system_now() - pull.active_at));
    if (watch.of_pull) continue;
    watch.repository = pull.repository;
    watch.number = pull.number;
    watch.poll_state.added_at = steady_now();
    watch.of_pull = std::make_unique<PullWatch>(services_, intake_, pull.repository, pull.number);
  }
  std::erase_if(watches_, [this](const auto& entry) {
    const bool goes = !entry.second.wanted && !entry.second.running;
    if (goes) intake_.set_problem(part(entry.first), std::nullopt);
    return goes;
  });
}

void Poller::poll_due() {
  std::vector<decltype(watches_)::value_type*> idle;
  std::vector<PollState> poll_states;
  int running = 0;
  for (auto& entry : watches_) {
    running += entry.second.running ? 1 : 0;
    if (entry.second.running) continue;
    idle.push_back(&entry);
    poll_states.push_back(entry.second.poll_state);
  }
  for (const DuePoll& turn : choose_due_polls(
           poll_states, steady_now(), services_.options.poll_interval, services_.api.load())) {
    auto& [name, watch] = *idle[turn.index];
    if (turn.quiet && watch.of_pull && services_.api.is_quota_low(watch.repository)) continue;
    if (running++ >= max_running) return;
    poll(name, watch, turn.quiet);
  }
}

void Poller::prompt(const std::string& repository, int number, const std::string& head) {
  const auto prefix = repository + "#";
  if (number != 0 && !watches_.contains(prefix + std::to_string(number))) update_watches();
  for (auto entry = watches_.lower_bound(prefix);
       entry != watches_.end() && entry->first.starts_with(prefix); ++entry) {
    auto& [name, watch] = *entry;
    if (watch.number != number && (head.empty() || watch.of_pull->head() != head)) continue;
    watch.poll_state.active_at = steady_now();
    watch.prompted = true;
    if (!watch.running) poll(name, watch, false);
  }
}

void Poller::poll(const std::string& name, Watch& watch, bool quiet) {
  watch.running = true;
  watch.prompted = false;
  watch.poll_state.polled_at = steady_now();
  const Done<std::optional<Error>> done =
      std::bind_front(&Poller::on_polled, this, name, std::ref(watch));
  if (watch.of_pull) return watch.of_pull->poll(quiet, then(done, [done] { done(std::nullopt); }));
  std::optional<Time> new_from;
  if (ready_at_) {
    new_from = std::chrono::ceil<std::chrono::seconds>(
        std::max(*ready_at_, services_.api.now() - max_look_back));
  }
  watch.of_repository->poll(new_from, done);
}

void Poller::on_polled(const std::string& name, Watch& watch,
                       const Result<std::optional<Error>>& result) {
  watch.running = false;
  PollState& poll_state = watch.poll_state;
  poll_state.is_new = watch.of_repository && !watch.of_repository->has_contact();
  poll_state.active_at = std::max(
      poll_state.active_at,
      watch.of_pull ? watch.of_pull->active_at()
                    : steady_now() - (services_.api.now() - watch.of_repository->active_at()));
  if (result) {
    poll_state.failures = 0;
    intake_.set_problem(part(), std::nullopt);
    intake_.set_problem(part(name), *result);
  } else {
    watch.broken = report(name, result.error(), ++poll_state.failures);
  }
  check_ready();
  if (watch.prompted) poll(name, watch, false);
}

// Says whether the fault is `name`'s own, and will not pass by itself.
bool Poller::report(const std::string& name, const Error& error, int failures) {
  if (failures == 1) log::warning("github {}: {}", name, error.message());
  if (error.retry_after > 0ms) {
    intake_.set_problem(part(), error);
    return false;
  }
  if (error.kind == ErrorKind::transient && failures < failures_worth_showing) return false;
  intake_.set_problem(part(name), error);
  return error.kind != ErrorKind::transient && error.kind != ErrorKind::uncertain;
}

void Poller::check_ready() {
  if (ready_at_) return;
  const auto is_listed = [](const auto& entry) { return entry.second.settled; };
  const auto is_known = [](const auto& entry) {
    return !entry.second.poll_state.is_new || entry.second.broken;
  };
  if (!std::ranges::all_of(patterns_, is_listed) || !std::ranges::all_of(watches_, is_known))
    return;
  ready_at_ = services_.api.now();
  intake_.ready(std::string{source_name});
}

}  // namespace superagent::github
