#pragma once

#include <random>
#include <string>
#include <vector>

#include "fakes/scenario.hpp"

namespace superagent::bench {

// How long the scripted Router takes. The design's first implementation measured 2.5 s a request
// at one input, and 3.9 s at 2.8 inputs.
enum class Pace {
  measured,     // Between those two, and 3.9 s for a larger batch or a summary.
  extrapolated  // Each further input adds as much again, and a summary takes 20 s.
};
inline constexpr Duration slowest_measured = 3900ms;

// The Router's requests, by what they were for.
struct RouterLoad {
  int deciding = 0;  // With at least one trigger.
  int relaying = 0;  // With reports alone.
  int compacting = 0;
  int other = 0;
  int triggers = 0;
  std::int64_t input_tokens = 0;
};

// One line of JSON, whose values are numbers and lists of numbers.
class Figures {
 public:
  void add(std::string_view name, double number);
  void add(std::string_view name, const std::vector<Duration>& durations);  // In seconds.
  void add(const RouterLoad& load);
  std::string line() const;

 private:
  std::vector<std::string> members_;
};

// A team's chat and private repository, with a scripted Router that knows a message by its words:
//   "@agent please ..."   is accepted
//   "For tk1: ..."        is passed on in a note
//   "@agent stop tk1 ..." stops that ticket
// It ignores anything else, and relays each report.
class Team : public testing::Scenario {
 public:
  static constexpr const char* repository = "acme/vault";
  static constexpr std::string_view acknowledgement = "I am on it, and will report here.";
  static constexpr std::string_view relayed = "Here is the outcome. ";

  Team(unsigned seed, Pace pace);

  Duration between(Duration least, Duration most);
  // The gap to the next of independent arrivals.
  Duration gap(double per_minute);
  // From 8 to 40 words.
  std::string some_words();

  // Each of these throws if it is not so.
  void expect_fate(const Trigger& trigger, Fate fate);
  void expect_clean_end();

  RouterLoad load;

 private:
  void count(const testing::Prompt& prompt, Pace pace);

  std::mt19937 random_;
};

void expect(bool holds, const std::string& what);

Figures run_batching(double per_minute, Duration length, Pace pace);

enum class FollowUps { passed_through, through_the_router };
Figures run_workday(unsigned seed, int max_workers, FollowUps follow_ups);

}  // namespace superagent::bench
