#include "schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <fstream>

#include "run.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/changed_tests.hpp"
#include "superagent/os/run_logging_faults.hpp"
#include "trial.hpp"

namespace superagent {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spend, requests, input_tokens, cached_tokens, output_tokens, usd)
}

namespace superagent::app::backtest {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Passage, speaker, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attempt, score, remark, spend, seconds, patch, output,
                                   transcript)

namespace {

namespace fs = std::filesystem;

constexpr Duration progress_interval = 30s;

struct Entry {
  const Variant& variant;
  const Task& task;
  Attempt& attempt;
  fs::path folder;  // Its name says nothing of the fix, since a worker is told it.
  std::unique_ptr<Run> run;

  fs::path file() const { return fs::path{folder}.concat(".json"); }
};

// One that is replaced with the tests, though the worker's edit may do more than name its own.
std::string lost_build_file(const Change& change, const ChangedTests& own,
                            const std::vector<std::string>& replaced) {
  const auto has = [](const auto& paths, const FileDiff& file) {
    return std::ranges::count(paths, file.path) > 0;
  };
  const bool adds_code = std::ranges::any_of(change.files, [&](const FileDiff& file) {
    return !has(own.files, file) && file.patch.contains("\nnew file mode ");
  });
  for (const FileDiff& file : change.files) {
    if (has(replaced, file) && !has(own.files, file) && (adds_code || !has(own.paths, file)))
      return file.path;
  }
  return {};
}

class Schedule {
 public:
  Schedule(os::Loop& loop, const Plan& plan, History& history, Grader& grader, Meter& meter)
      : loop_{loop}, plan_{plan}, history_{history}, grader_{grader}, meter_{meter}, timer_{loop} {}

  // Task by task, so that a backtest which is cut short has pairs to compare.
  void load(Results& results) {
    results.attempts.assign(plan_.variants.size(), std::vector<Attempt>(results.tasks.size()));
    for (std::size_t task = 0; task < results.tasks.size(); ++task) {
      for (std::size_t variant = 0; variant < plan_.variants.size(); ++variant) {
        load(plan_.variants[variant], results.tasks[task], results.attempts[variant][task]);
        results.records.push_back(entries_.back().file());
      }
    }
    if (ended_ > 0)
      print_note(fmt::format("{} of {} runs are done already.", ended_, entries_.size()));
  }

  Stop work() {
    loop_.post(lifetime_.guard([this] { start_more(); }));
    show_progress();
    os::run_logging_faults(loop_);
    for (Entry& entry : entries_) {
      if (entry.run) entry.attempt.spend = entry.run->spend();
    }
    if (active_ > 0) return Stop::interrupted;
    if (stop_ != Stop::finished) return stop_;
    return ended_ < entries_.size() ? Stop::failing : Stop::finished;
  }

 private:
  void load(const Variant& variant, const Task& task, Attempt& attempt) {
    const auto name = digest(task.id + task.commit + variant.fingerprint());
    Entry& entry = entries_.emplace_back(variant, task, attempt, plan_.folder / name);
    if (std::ifstream kept{entry.file()}) {
      Json::parse(kept).get_to(attempt);
      ++ended_;
    } else {
      attempt.spend = spend_in(entry.folder);
      waiting_.push_back(&entry);
    }
    meter_.spent +=
        meter_.cost_of(attempt.spend.input_tokens + attempt.spend.output_tokens, attempt.spend.usd);
  }

  void start_more() {
    while (stop_ == Stop::finished && active_ < plan_.jobs && !waiting_.empty()) {
      ++active_;
      start(*waiting_.front());
      waiting_.pop_front();
    }
    if (active_ == 0) loop_.stop();
  }

  // For a step of ours. Its failure says nothing of the worker, and is tried again next time.
  template <class T>
  Done<T> step(Entry& entry, std::function<void(T)> next) {
    return lifetime_.guard([this, &entry, next](Result<T> result) {
      result ? next(std::move(*result)) : leave(entry, result.error().message());
    });
  }

  void start(Entry& entry) {
    fs::create_directories(entry.folder);
    history_.make_past(
        past_in(entry.folder), entry.task.parent,
        lifetime_.guard([this, &entry](const Result<>& made) {
          if (!made) return leave(entry, made.error().message());
          auto run =
              Run::start(loop_, entry.variant, entry.task, entry.folder, meter_,
                         [this, &entry](Ending ending) { after_run(entry, std::move(ending)); });
          run ? void(entry.run = std::move(*run)) : leave(entry, run.error().message());
        }));
  }

  void after_run(Entry& entry, Ending ending) {
    entry.run.reset();
    entry.attempt = std::move(ending.attempt);
    if (ending.obstacle == Obstacle::cap) stop_ = Stop::at_cap;
    if (ending.obstacle == Obstacle::outage) stop_ = Stop::failing;
    if (ending.obstacle != Obstacle::none) return leave(entry, entry.attempt.remark);
    if (ending.published.empty()) return finish(entry);
    const std::string commit = ending.published;
    history_.take_work(past_in(entry.folder), entry.task.parent, commit,
                       step<Change>(entry, [this, &entry, commit](const Change& change) {
                         history_.patch_between(
                             entry.task.parent, commit,
                             step<std::string>(entry, [=, this, &entry](const std::string& patch) {
                               entry.attempt.patch = valid_utf8(patch);
                               score(entry, commit, change);
                             }));
                       }));
  }

  // The tests that the worker has changed are put back too, so that loosening one gains nothing.
  void score(Entry& entry, const std::string& commit, const Change& change) {
    if (!entry.task.unscorable.empty() || !entry.attempt.is_scored()) return finish(entry);
    const ChangedTests own = tests_of(change, entry.variant.settings().test_paths);
    auto tests = entry.task.tests;
    for (const auto* more : {&own.paths, &own.files})
      tests.insert(tests.end(), more->begin(), more->end());
    grader_.score(
        entry.task, commit, tests, entry.attempt,
        step<Attempt>(
            entry, [this, &entry, lost = lost_build_file(change, own, tests)](Attempt scored) {
              entry.attempt = std::move(scored);
              if (entry.attempt.score == Score::unresolved && !lost.empty()) {
                entry.attempt.score = Score::unscored;
                entry.attempt.remark =
                    fmt::format("The tests fail, but perhaps because they replace its {}.", lost);
              }
              finish(entry);
            }));
  }

  void finish(Entry& entry) {
    if (!entry.task.unscorable.empty()) {
      entry.attempt.score = Score::unscored;
      entry.attempt.remark = fmt::format("The task {}.", entry.task.unscorable);
    }
    const auto kept = replace_file(entry.file(), dump_json(Json(entry.attempt)));
    if (!kept) return leave(entry, kept.error().message());
    remove_tree(entry.folder);
    ++ended_;
    release(entry);
  }

  void leave(Entry& entry, const std::string& why) {
    entry.attempt.score = Score::unfinished;
    entry.attempt.remark = why;
    release(entry);
  }

  void release(const Entry& entry) {
    print_note(fmt::format("[{}/{}] {}, {}: {}. {}", ended_, entries_.size(),
                           first_words(entry.task.title, 50), entry.variant.name,
                           name_of(entry.attempt.score), entry.attempt.remark));
    --active_;
    start_more();
  }

  void show_progress() {
    timer_.start(progress_interval, [this] {
      print_note(fmt::format("[{}/{}] {} at work; {} spent.", ended_, entries_.size(), active_,
                             meter_.describe(meter_.spent)));
      show_progress();
    });
  }

  os::Loop& loop_;
  const Plan& plan_;
  History& history_;
  Grader& grader_;
  Meter& meter_;
  os::Timer timer_;
  std::deque<Entry> entries_;
  std::deque<Entry*> waiting_;
  std::size_t ended_ = 0;
  int active_ = 0;
  Stop stop_ = Stop::finished;
  Lifetime lifetime_;
};

}  // namespace

Stop work_through(os::Loop& loop, const Plan& plan, History& history, Grader& grader, Meter& meter,
                  Results& results) {
  Schedule schedule{loop, plan, history, grader, meter};
  schedule.load(results);
  return schedule.work();
}

}  // namespace superagent::app::backtest
