#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "superagent/domain/change.hpp"

namespace superagent::engine {

struct ShownChange {
  std::string line;
  std::vector<std::string> left_out;  // The files for whose diffs there was no room.
};

// A reviewer's first input. It holds what people asked, and nothing of how the worker went about
// it.
ShownChange describe_change(Context& context, const Ticket& ticket, JobId review,
                            const Publication& publication, const Change& change,
                            const std::vector<std::string>& earlier_findings);

}  // namespace superagent::engine
