#include "check_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "failures.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

using State = Check::State;

constexpr Duration wait_for_the_rest = 3min;
constexpr std::size_t max_list_bytes = 3000;
constexpr std::size_t max_log_bytes = 9000;
constexpr int max_log_failures = 2;

// A quick check can end before a slow one is listed, and a change such as leaving the draft state
// starts more. So a pass counts once it has lasted this long.
Duration settling_time(const Options& options) {
  return std::min<Duration>(options.poll_interval * 6, 30s);
}

// After this long, no check is coming.
Duration starting_time(const Options& options) { return settling_time(options) * 10; }

// What was last delivered about a pull request's checks.
struct Told {
  std::string head;
  Verdict verdict = Verdict::none;
  std::set<std::string> attempts;  // Of the red checks.
  std::string state;               // Set if there was no more to tell of it.

  static Told parse(const std::string& text) {
    const auto parts = split(text, '=');
    const auto words = split(parts.empty() ? "" : parts[0], ' ');
    if (words.size() < 2) return {};
    return {words[0],
            parse_enum<Verdict>(words[1]).value_or(Verdict::none),
            {words.begin() + 2, words.end()},
            parts.size() > 1 ? parts[1] : ""};
  }
  std::string str() const {
    return fmt::format("{} {} {}={}", head, name_of(verdict),
                       join({attempts.begin(), attempts.end()}, " "), state);
  }
};

std::string cursor_name(const Thread& thread) {
  return fmt::format("issue:{}/checks", number_after(thread.key, "#"));
}

}  // namespace

struct CheckWatch::Report {
  BatchPtr batch;
  Target target;
  Told before;
  std::vector<Check> counted;      // All but the ignored.
  std::vector<Check> red;          // With the ignored.
  std::set<std::string> attempts;  // Of `red`.
  std::set<std::string> red_on_base;

  bool any(State state) const { return std::ranges::count(counted, state, &Check::state) > 0; }
  // As `before`, though more checks may be red by now.
  bool is_same_attempt() const {
    return !before.attempts.empty() && std::ranges::includes(attempts, before.attempts);
  }
  std::string_view commit() const { return head(target.head, 12); }

  void deliver(Verdict verdict, std::string text, const std::string& state = "") const {
    const Told told{target.head, verdict, attempts, state};
    const auto name = cursor_name(target.thread);
    batch->set_cursor(name, told.str());
    // A head can pass, fail and pass again, so the key tells what came before.
    batch->add_from_system(fmt::format("{}/{}", name, digest(before.str() + "\n" + told.str())),
                           {.thread = target.thread,
                            .kind = TriggerKind::check,
                            .text = std::move(text),
                            .verdict = verdict,
                            .commit = target.head});
  }
};

void CheckWatch::delivered() {
  stored_ = judged_;
  if (stored_.all != state_) return;
  for (Checks::List* list : checks_.lists()) {
    if (list->entries && !list->entries->empty()) list->entries.reset();
  }
}

Json CheckWatch::seen() const {
  if (stored_.all != state_) return {};
  const auto of = [](const Checks::List& list) {
    return Json{{"etag", list.etag}, {"digest", list.digest}};
  };
  return {{"state", state_},
          {"lists", Json::array({of(checks_.workflows), of(checks_.statuses), of(checks_.runs)})}};
}

void CheckWatch::recall(const std::string& head, const Json& seen) {
  const Json& stored = member(seen, "lists");
  const auto lists = checks_.lists();
  if (stored.size() != lists.size()) return;
  head_ = head;
  stored_.all = string_at(seen, "state");
  for (std::size_t i = 0; i < lists.size(); ++i) {
    *lists[i] = {.etag = string_at(stored[i], "etag"), .digest = string_at(stored[i], "digest")};
  }
}

void CheckWatch::look(const BatchPtr& batch, const Target& target, bool quiet, Done<> done) {
  if (std::exchange(head_, target.head) != target.head) checks_ = {};
  judged_ = stored_;
  const bool has_ended = !stored_.all.empty() && (state_.empty() || stored_.all == state_);
  read(batch, target, !quiet || !has_ended, done);
}

void CheckWatch::read(const BatchPtr& batch, const Target& target, bool with_workflows,
                      const Done<>& done) {
  const auto on_read = [=, this](Checks checks) {
    checks_ = std::move(checks);
    auto state = fmt::format("{} {}", head_, target.draft);
    for (const Checks::List* list : checks_.lists()) state += list->digest;
    if (state = digest(state); state != state_) {
      changed_at_ = steady_now();
      if (!state_.empty()) active_at_ = changed_at_;
      state_ = state;
    }
    if (state_ == stored_.all) return done({});
    bool is_whole = with_workflows;
    for (Checks::List* list : checks_.lists()) {
      if (list->entries) continue;
      list->etag.clear();
      is_whole = false;
    }
    is_whole ? judge(batch, target, done) : read(batch, target, true, done);
  };
  read_checks(services_.api, batch->repo(), head_, checks_, then(done, on_read), with_workflows);
}

// If not, the pull request is polled at full pace until it has.
bool CheckWatch::has_lasted(Duration time) {
  if (steady_now() - changed_at_ >= time) return true;
  active_at_ = steady_now();
  return false;
}

void CheckWatch::judge(const BatchPtr& batch, const Target& target, const Done<>& done) {
  const auto report = std::make_shared<Report>(Report{batch, target});
  Told& before = report->before =
      Told::parse(batch->cursor(cursor_name(target.thread)).value_or(""));
  if (before.head != head_) {
    // What was told of the head before no longer holds.
    if (!before.head.empty()) {
      report->deliver(Verdict::none, fmt::format("The head is now {}.", report->commit()));
    }
    before = {};
  }
  for (const Check& check : checks_.current()) {
    if (!is_ignored(services_.options, batch->repo()->name, check)) {
      report->counted.push_back(check);
    }
    if (check.state != State::red) continue;
    report->red.push_back(check);
    report->attempts.insert(check.attempt);
  }

  const bool newly_red = !report->red.empty() && report->attempts != before.attempts &&
                         !(report->is_same_attempt() && before.verdict == Verdict::failed);
  if (!newly_red || stored_.red == state_) {
    judge_the_rest(*report);
    return done({});
  }
  const bool overdue = std::ranges::any_of(report->red, [&](const Check& check) {
    return !before.attempts.contains(check.attempt) &&
           services_.api.now() - check.ended_at >= wait_for_the_rest;
  });
  active_at_ = steady_now();
  if (!overdue &&
      (report->any(State::pending) || !has_lasted(services_.options.poll_interval / 2))) {
    return done({});
  }
  read_base(report, then(done, [=, this] {
              tell_of_red(report, then(done, [=, this] {
                            judged_.red = state_;
                            done({});
                          }));
            }));
}

// Tells how checks have ended of which none is to be fixed.
void CheckWatch::judge_the_rest(const Report& report) {
  if (report.any(State::pending)) return;
  const bool draft = report.target.draft;
  if (report.any(State::red) || report.before.state == state_ ||
      (report.counted.empty() && !draft)) {
    judged_.all = state_;
    return;
  }
  // A cancelled run mostly has a successor on its way.
  const bool more_may_start = report.counted.empty() || report.any(State::cancelled);
  if (!has_lasted((more_may_start ? starting_time : settling_time)(services_.options))) return;
  judged_.all = state_;

  std::string waiting;
  for (const Check& check : report.counted) {
    if (check.state == State::held) waiting += fmt::format("- {}\n", check.name);
    if (check.state == State::cancelled) waiting += fmt::format("- {} (cancelled)\n", check.name);
  }
  if (!waiting.empty()) {
    report.deliver(Verdict::held, clip(waiting, max_list_bytes), state_);
    // Whoever is to sign, label or approve will not look at a draft. But CI must have run.
    const bool has_run = std::ranges::none_of(report.counted, [](const Check& check) {
      return check.state == State::cancelled || (check.state == State::held && check.workflow != 0);
    });
    if (!draft || !has_run || !report.any(State::passed)) return;
  }
  if (report.any(State::passed)) {
    report.deliver(draft ? Verdict::passed_as_draft : Verdict::passed,
                   fmt::format("The checks passed on {}.", report.commit()), state_);
  } else if (draft) {
    report.deliver(Verdict::untested, fmt::format("No check has run on {}.", report.commit()),
                   state_);
  }
}

// A `pull_request` workflow tests a merge with the base's present tip.
void CheckWatch::read_base(const std::shared_ptr<Report>& report, const Done<>& done) {
  const RepoPtr repo = report->batch->repo();
  const auto read_red = [=, this](const std::string& commit, const Done<>& read) {
    read_checks(services_.api, repo, commit, {}, then(read, [=](const Checks& checks) {
                  for (const Check& check : checks.in_state(State::red)) {
                    report->red_on_base.insert(check.name);
                  }
                  read({});
                }));
  };
  read_tip(services_.api, repo, report->target.base_branch, then(done, [=](const std::string& tip) {
             std::vector<Step> steps;
             for (const auto& commit : std::set{tip, report->target.base}) {
               if (!commit.empty()) steps.emplace_back(std::bind_front(read_red, commit));
             }
             in_turn(std::move(steps), done);
           }));
}

void CheckWatch::tell_of_red(const std::shared_ptr<Report>& report, const Done<>& done) {
  std::vector<Check> to_fix;
  std::string names;
  std::string excused;
  for (const Check& check : report->red) {
    if (is_ignored(services_.options, report->batch->repo()->name, check)) {
      excused += fmt::format("- {} (ignored by the configuration)\n", check.name);
    } else if (report->red_on_base.contains(check.name)) {
      excused += fmt::format("- {} (inherited: red on the base too)\n", check.name);
    } else {
      names += fmt::format("- {}\n", check.name);
      to_fix.push_back(check);
    }
  }
  const bool all_ended = !report->any(State::pending);
  const auto list = fmt::format("Red checks on {}{}:\n{}", report->commit(),
                                all_ended ? "" : ", while others are still running",
                                clip(names + excused, max_list_bytes));
  if (to_fix.empty()) {
    if (all_ended && !report->is_same_attempt()) report->deliver(Verdict::inherited, list);
    return done({});
  }
  const auto on_read = [=, this](const Failures& failures) {
    // A job's log can come a little after its end.
    if (failures.unread && log_failures_++ < max_log_failures) {
      Error error = *failures.unread;
      error.kind = ErrorKind::transient;
      return done(std::unexpected{error});
    }
    log_failures_ = 0;
    if (failures.never_started) {
      report->deliver(Verdict::held, "GitHub did not start these jobs. Their pages say why.\n" +
                                         clip(names, max_list_bytes));
    } else {
      report->deliver(Verdict::failed, list + failures.text);
    }
    done({});
  };
  read_failures(services_.api, report->batch->repo(), std::move(to_fix), max_log_bytes,
                then(done, on_read));
}

}  // namespace superagent::github
