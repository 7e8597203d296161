#include "core/attempt.hpp"

namespace superagent::engine {
namespace {

const Error unsupported{.cause = "This forge has no issues."};

}  // namespace

void perform(Context&, const Attempt& attempt, const effect::Act&) { attempt.fail(unsupported); }

void perform(Context&, const Attempt& attempt, const effect::LinkPull&) {
  attempt.fail(unsupported);
}

void perform(Context&, const Attempt& attempt, const effect::Retract&) {
  attempt.fail(unsupported);
}

}  // namespace superagent::engine
