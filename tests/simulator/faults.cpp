// What goes wrong around the daemon. Each seed has its own mix, so that rare faults are not always
// drowned out by common ones.
#include <fmt/core.h>

#include <memory>

#include "world.hpp"

namespace superagent::testing {
namespace {

// What may fail for good. A channel that cannot `find` is left out: there the operator's `retry`
// sends the post again on purpose.
const std::set<std::string> refusable{
    "post",           "edit",           "react",         "identify", "brief",        "push",
    "checkout",       "open",           "propose",       "review",   "router",       "worker",
    "merge",          "file",           "view",          "list",     "update_issue", "open_issue",
    "link",           "delete_comment", "delete_branch", "reviewer", "show_change",  "find_fixes",
    "request_review", "resolve_thread", "update_branch"};
// The calls that go down together.
const std::vector<std::set<std::string>> services{
    {"router"},
    {"router", "worker", "reviewer"},
    {"reviewer"},
    {"open", "run", "file", "bundle", "verify", "close", "archive", "probe"},
    {"poll",           "post",          "find",         "edit",           "react",
     "identify",       "brief",         "view",         "list",           "push",
     "propose",        "checkout",      "update_issue", "open_issue",     "link",
     "delete_comment", "delete_branch", "find_fixes",   "request_review", "resolve_thread",
     "update_branch"}};

struct Weather {
  int call_odds = 0;  // These two are "one in"; zero is never.
  int crash_odds = 0;
  std::set<std::string> down;
  Error outage;
  Time last_crash{};
};

Mishap mishap_of(World& world, const Weather& weather, const std::string& call) {
  Dice& dice = world.dice;
  if (world.calm) return {};
  const bool is_model = call == "router" || call == "worker" || call == "reviewer";
  // A write lands halfway through its call, which is within the time that it is left to settle.
  const Duration slow = is_model ? 40s : 2 * world.settings.settle;
  Mishap mishap{.latency = 2ms + dice.up_to(dice.percent(25) ? slow - 2ms : 300ms)};
  if (weather.down.contains(call)) {
    mishap.error = weather.outage;
  } else if (dice.one_in(weather.call_odds)) {
    mishap.error = dice.choose<Error>({
        {3, [] { return Error{ErrorKind::transient, "502"}; }},
        {2, [&] { return Error{ErrorKind::transient, "429", "", dice.up_to(2min)}; }},
        {6, [] { return Error{ErrorKind::uncertain, "no reply"}; }},
        {refusable.contains(call) ? 1 : 0, [] { return Error{ErrorKind::permanent, "refused"}; }},
        {is_model ? 1 : 0, [] { return Error{ErrorKind::too_large, "too long"}; }},
    });
    mishap.takes_effect = mishap.error->kind == ErrorKind::uncertain && dice.percent(60);
  }
  return mishap;
}

bool dies_at(World& world, Weather& weather, std::string_view point) {
  Dice& dice = world.dice;
  // A commit has many writes, and the moments around a call are the dangerous ones.
  const int rarity = point == "write" ? 40 : point.ends_with("sync") ? 4 : 1;
  if (world.calm || !dice.one_in(weather.crash_odds * rarity)) return false;
  world.loses_power = dice.percent(50);
  world.downtime = dice.up_to(dice.percent(80) ? 1s : 3min);
  weather.last_crash = world.timeline.true_now() + world.downtime;
  return true;
}

void step_clock(World& world, const Weather& weather) {
  Timeline& timeline = world.timeline;
  const Duration step = world.dice.up_to(1h) - 30min;
  // A step forward would cut short the settling of a write that a crash left on its way.
  if (step > 0ms && timeline.true_now() < weather.last_crash + world.settings.settle) return;
  timeline.skew += step;
  timeline.note("CLOCK", fmt::format("steps by {} s", step / 1s));
}

void disaster(World& world, const std::shared_ptr<Weather>& weather) {
  Dice& dice = world.dice;
  if (world.calm) return;
  const Duration length = dice.up_to(dice.percent(70) ? 20s : 4min);
  const auto outage = [&] {
    weather->down = dice.pick(services);
    weather->outage = {dice.pick<ErrorKind>({ErrorKind::transient, ErrorKind::needs_operator}),
                       "outage"};
    world.timeline.after(length, [weather] { weather->down.clear(); });
  };
  const auto full_disk = [&] {
    world.disk.set_full(true);
    world.timeline.after(length / 4, [&world] { world.disk.set_full(false); });
  };
  const auto suspend = [&] {
    world.timeline.note("CLOCK", "the machine sleeps for a day");
    world.timeline.skip(25h);
  };
  dice.choose(
      {{3, outage}, {3, full_disk}, {2, [&] { step_clock(world, *weather); }}, {1, suspend}});
}

}  // namespace

void arm_faults(World& world) {
  const auto weather = std::make_shared<Weather>();
  weather->call_odds = world.dice.pick<int>({0, 30, 10, 4});
  weather->crash_odds = world.dice.pick<int>({0, 300, 100, 40});
  world.timeline.mishap_of = [&world, weather](const std::string& call) {
    ++world.calls[call];
    return mishap_of(world, *weather, call);
  };
  world.timeline.dies_at = [&world, weather](std::string_view point) {
    return dies_at(world, *weather, point);
  };
  for (int count = world.dice.below(4); count > 0; --count) {
    world.timeline.after(world.dice.up_to(3min), [&world, weather] { disaster(world, weather); });
  }
}

}  // namespace superagent::testing
