// One run of the real engine and store in virtual time, with scripted models. It prints a line of
// JSON for bench/routing.py, or fails if any message met another fate than it should have.
#include <fmt/core.h>

#include <stdexcept>

#include "team.hpp"

namespace {

using namespace superagent::bench;

constexpr const char* usage = R"(Usage: virtual-bench batching PER_MINUTE MINUTES [extrapolated]
       virtual-bench workday SEED MAX_WORKERS [through-the-router])";

Figures run(std::vector<std::string> words) {
  if (words.size() != 3 && words.size() != 4) throw std::invalid_argument{usage};
  words.resize(4);
  const std::string& variant = words[3];
  if (words[0] == "batching" && (variant.empty() || variant == "extrapolated")) {
    return run_batching(std::stod(words[1]), std::chrono::minutes{std::stoi(words[2])},
                        variant.empty() ? Pace::measured : Pace::extrapolated);
  }
  if (words[0] == "workday" && (variant.empty() || variant == "through-the-router")) {
    return run_workday(static_cast<unsigned>(std::stoul(words[1])), std::stoi(words[2]),
                       variant.empty() ? FollowUps::passed_through : FollowUps::through_the_router);
  }
  throw std::invalid_argument{usage};
}

}  // namespace

int main(int count, char** arguments) {
  try {
    fmt::print("{}\n", run({arguments + 1, arguments + count}).line());
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}
