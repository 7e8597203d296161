// Runs the real engine and store through a world that one seed decides. See docs/reliability.md.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>

#include "judge.hpp"
#include "superagent/base/log.hpp"
#include "world.hpp"

namespace superagent::testing {
namespace {

constexpr int deeds = 16;
constexpr int max_mending_rounds = 5;
constexpr unsigned hang_seconds = 600;

std::string last_words;

// Names the seed also if it aborts or hangs.
void guard(std::uint64_t seed) {
  last_words = fmt::format("seed {}: it aborted or hung\n", seed);
  for (const int signal : {SIGABRT, SIGALRM}) {
    std::signal(signal, [](int) {
      std::ignore = ::write(STDOUT_FILENO, last_words.data(), last_words.size());
      _exit(1);
    });
  }
  alarm(hang_seconds);
}

// The operator does what `status` suggests, until nothing is left to suggest.
void mend(World& world) {
  for (int round = 0; round < max_mending_rounds; ++round) {
    world.run_until_idle();
    std::vector<std::pair<std::string, Arguments>> commands;
    for (const EffectRecord& record : world.store().effects_in(EffectState::dead)) {
      // One that our own code threw on stays, for the judge to see.
      if (record.faults == 0) commands.push_back({"retry", {{"id", record.id.str()}}});
    }
    for (const Ticket& ticket : world.store().tickets_in(TicketState::waiting)) {
      if (ticket.held_back()) commands.push_back({"resume", {{"ticket", ticket.id.str()}}});
    }
    if (commands.empty()) return;
    for (const auto& [name, arguments] : commands) world.command(name, arguments);
  }
  world.run_until_idle();
}

void calm_down(World& world) {
  world.timeline.note("CALM", "faults stop, and models behave");
  world.calm = true;
  world.disk.set_full(false);
  world.machine.offline.clear();
  world.settings.budget = {};
  world.settings.schedules.clear();
  world.run_until([] { return true; });
  world.reload();
  world.command("resume");
  mend(world);
}

void play(World& world, Judge& judge) {
  choose_settings(world);
  script_models(world);
  arm_faults(world);
  const auto pace = world.dice.pick<Duration>({2s, 20s, 1min});
  world.run_for(0ms);
  for (int deed = 0; deed < deeds; ++deed) {
    someone_acts(world);
    world.run_for(world.dice.up_to(world.dice.percent(30) ? 200ms : pace));
  }
  world.run_for(world.dice.up_to(2min));
  people_answer_plans(world);
  people_see_to_pulls(world);

  calm_down(world);
  judge.check_nothing_twice();
  judge.check_drained();
  judge.check_deeds_stand();
  if (world.dice.percent(30)) world.run_for(10 * 24h);
  for (FakePull& pull : world.forge.pulls) {
    if (pull.open) world.forge.person_closes(pull, "omar");
  }
  mend(world);
  judge.check_drained();
  judge.check_answered();
  judge.check_standing();
  judge.check_accounts();
  judge.check_order();
  judge.check_words();
  judge.check_acts();
  judge.check_rewrites();
  judge.check_plans();
  judge.check_lessons();
  judge.check_reminders();
  judge.check_work_is_kept();
  judge.check_deeds_stand();
}

struct Run {
  std::vector<std::string> violations;
  std::string trace;
  std::map<std::string, std::int64_t> counts;
};

Run simulate(std::uint64_t seed, bool traced) {
  log::add_secret(std::string{secret_word});
  World world{seed};
  if (traced) world.timeline.trace.emplace();
  Judge judge{world};
  try {
    play(world, judge);
  } catch (const std::exception& fault) {
    judge.object(std::string{"drain: "} + fault.what());
  }
  const auto posts_with = [&](std::string_view words) {
    return std::ranges::count_if(world.github.posts,
                                 [&](const Posted& post) { return post.text.contains(words); });
  };
  const auto is_told_of_yes = [](const Prompt& prompt) {
    return std::ranges::any_of(
        prompt.inputs, [](const Line& line) { return line.text.contains("The plan is agreed"); });
  };
  return {judge.violations(),
          world.timeline.trace.value_or(""),
          {{"acts", std::ssize(world.forge.issues().deeds)},
           {"branch deletions", world.calls["delete_branch"]},
           {"branch updates", std::ssize(world.forge.updates)},
           {"lessons", posts_with("Kept as")},
           {"plans", posts_with("asked for a plan")},
           {"plans agreed", std::ranges::count_if(world.worker.served, is_told_of_yes)},
           {"reminders", posts_with("two working days")},
           {"links", world.calls["link"]},
           {"looks", world.calls["view"] + world.calls["list"]},
           {"merges", world.calls["merge"]},
           {"retractions", world.calls["delete_comment"]},
           {"rewrites",
            std::ranges::count_if(world.forge.pushes,
                                  [](const Pushed& push) { return !push.replaced.empty(); })},
           {"commands", std::ssize(world.machine.commands)},
           {"crashes", world.crashes},
           {"second looks", std::ssize(world.reviewer.served)},
           {"model requests", std::ssize(world.router.served) + std::ssize(world.worker.served)},
           {"posts", std::ssize(world.github.posts) + std::ssize(world.chat.posts)},
           {"pushes", std::ssize(world.forge.pushes)},
           {"reviews", std::ssize(world.forge.reviews)}}};
}

int run_seeds(std::uint64_t first, std::uint64_t last, bool traced) {
  std::map<std::string, std::int64_t> totals;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    guard(seed);
    const Run run = simulate(seed, traced);
    // A seed is worth nothing unless it does the same again.
    const bool replays = seed == first || !run.violations.empty();
    const Run replay = replays ? simulate(seed, true) : run;
    if (traced || !run.violations.empty()) fmt::print("{}", replay.trace);
    for (const std::string& violation : run.violations)
      fmt::print("seed {}: {}\n", seed, violation);
    const bool differs = replay.counts != run.counts || replay.violations != run.violations;
    if (differs) fmt::print("seed {}: it ran differently the second time\n", seed);
    if (differs || !run.violations.empty()) {
      fmt::print("Run it again with: simulator --seed {} --trace\n", seed);
      return 1;
    }
    for (const auto& [name, count] : run.counts) totals[name] += count;
  }
  fmt::print("seeds {}..{} passed", first, last);
  for (const auto& [name, count] : totals) fmt::print(", {} {}", count, name);
  fmt::print("\n");
  return 0;
}

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

int run_program(std::vector<std::string_view> words) {
  const bool traced = std::erase(words, "--trace") > 0;
  if (words.size() == 2 && (words[0] == "--seed" || words[0] == "--seeds")) {
    const auto dots = words[1].find("..");
    const auto first = number_in(words[1].substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : number_in(words[1].substr(dots + 2));
    if (first && last && *first <= *last) return run_seeds(*first, *last, traced);
  }
  fmt::print(stderr, "usage: simulator (--seed N | --seeds FIRST..LAST) [--trace]\n");
  return 2;
}

}  // namespace
}  // namespace superagent::testing

int main(int count, char** words) {
  return superagent::testing::run_program({words + 1, words + count});
}
