#pragma once

#include "core/context.hpp"

// What becomes of our pull requests after their merge. Nothing waits for this, so whatever fails is
// left for the next round.
namespace superagent::engine {

void audit_merges(Context& context, const std::string& repository);
void audit_all_merges(Context& context);

}  // namespace superagent::engine
