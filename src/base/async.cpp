#include "superagent/base/async.hpp"

namespace superagent {
namespace {

struct Sequence {
  std::vector<Step> steps;
  Done<> done;
  bool stop_at_failure = true;
  std::size_t next = 0;
  Result<> outcome;
};

void advance(const std::shared_ptr<Sequence>& sequence) {
  const bool stopped = !sequence->outcome && sequence->stop_at_failure;
  if (stopped || sequence->next == sequence->steps.size()) return sequence->done(sequence->outcome);
  sequence->steps[sequence->next++]([sequence](Result<> result) {
    if (sequence->outcome) sequence->outcome = std::move(result);
    advance(sequence);
  });
}

}  // namespace

void in_turn(std::vector<Step> steps, Done<> done) {
  advance(std::make_shared<Sequence>(Sequence{std::move(steps), std::move(done), true}));
}

void each_in_turn(std::vector<Step> steps, Done<> done) {
  advance(std::make_shared<Sequence>(Sequence{std::move(steps), std::move(done), false}));
}

Time steady_now() {
  static const Time origin = system_now();
  static const auto steady_origin = std::chrono::steady_clock::now();
  return origin + std::chrono::floor<Duration>(std::chrono::steady_clock::now() - steady_origin);
}

}  // namespace superagent
