#pragma once

#include "meter.hpp"
#include "superagent/app/wiring/adapters.hpp"
#include "superagent/app/wiring/loop_clock.hpp"
#include "task.hpp"
#include "variant.hpp"

namespace superagent::app::backtest {

// Why a run was left unfinished.
enum class Obstacle {
  none,
  of_its_own,
  outage,  // Others are likely to meet it too.
  cap,
};

struct Ending {
  Attempt attempt;        // Not yet scored.
  std::string published;  // A commit, if any.
  Obstacle obstacle = Obstacle::none;
};

inline std::filesystem::path past_in(const std::filesystem::path& folder) {
  return folder / "past.git";
}

// What a run that was cut short has spent.
Spend spend_in(const std::filesystem::path& folder);

// One ticket on one task, with an engine, a store, a mirror and snapshots of its own. They lie in
// `folder`, beside the repository as it was. A new Run there goes on where the last one ended.
class Run {
 public:
  // `done` may destroy it.
  static Result<std::unique_ptr<Run>> start(os::Loop& loop, const Variant& variant,
                                            const Task& task, const std::filesystem::path& folder,
                                            Meter& meter, std::function<void(Ending)> done);
  virtual ~Run() = default;

  virtual Spend spend() = 0;
};

}  // namespace superagent::app::backtest
