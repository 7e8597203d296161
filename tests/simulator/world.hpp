#pragma once

#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "fakes/scenario.hpp"

namespace superagent::testing {

// The standard distributions differ between libraries, so a seed would not travel.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_{seed} {}

  int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  bool percent(int chance) { return below(100) < chance; }
  bool one_in(int odds) { return odds > 0 && below(static_cast<std::size_t>(odds)) == 0; }
  Duration up_to(Duration most) { return Duration{below(static_cast<std::size_t>(most.count()))}; }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices.at(static_cast<std::size_t>(below(choices.size())));
  }
  std::string word(const std::vector<std::string>& choices) { return pick(choices); }

  // Runs one of `choices`, each as often as its weight says.
  template <class T = void>
  T choose(std::initializer_list<std::pair<int, std::function<T()>>> choices) {
    int total = 0;
    for (const auto& choice : choices) total += choice.first;
    int left = below(static_cast<std::size_t>(total));
    auto chosen = choices.begin();
    while ((left -= chosen->first) >= 0) ++chosen;
    return chosen->second();
  }

 private:
  std::mt19937_64 engine_;
};

// Words that only a private repository's threads, and only direct messages, ever hold.
inline constexpr std::string_view private_word = "Quince";
inline constexpr std::string_view direct_word = "Damson";
// One that only the team's talk among themselves in the chat holds, and one that the daemon does.
inline constexpr std::string_view aside_word = "Medlar";
inline constexpr std::string_view secret_word = "sloe-key-1234";

// One run: a scenario, and what its actors remember for the judge.
struct World : Scenario {
  explicit World(std::uint64_t seed) : dice{seed} {}

  // "<12>", never the same twice. What carries one must happen at most once.
  std::string tag() { return "<" + std::to_string(++tags) + ">"; }
  // One that must never reach people, or else `invariant` is broken.
  std::string forbidden_tag(const std::string& invariant) {
    return forbidden.emplace(tag(), invariant).first->first;
  }
  // The id of a row that may or may not exist.
  std::string some_id(const std::string& prefix, std::size_t most = 6) {
    return prefix + std::to_string(1 + dice.below(most));
  }

  Dice dice;
  int tags = 0;
  bool calm = false;  // Faults have stopped, and models behave.
  std::map<std::string, std::string> forbidden;
  std::map<std::string, std::string> claims;   // The tags of `ready` reports, and their mandates.
  std::set<std::string> reported_ready;        // Tickets.
  std::set<std::string> accepted_by_operator;  // Triggers.
  std::set<std::string> redirected;  // Threads whose report the Router chose to post elsewhere.
};

// Each of these rolls how the seed's world behaves, and plugs that in.
void choose_settings(World& world);
void script_models(World& world);
void arm_faults(World& world);

// One thing that a person, a bot, CI or the operator does.
void someone_acts(World& world);
// Few pull requests are open early enough for other deeds to meet them.
void people_see_to_pulls(World& world);
void people_answer_plans(World& world);

}  // namespace superagent::testing
