#pragma once

#include <string>
#include <string_view>

#include "system.hpp"

namespace superagent::hand {

// Asks the parsers that are at hand about changed files, for a few seconds in all. None of them
// runs the code.
class SyntaxCheck {
 public:
  // The parser's complaint if it takes `before` and not `after`; else empty, also if there is no
  // parser or no time left. So a dialect that the parser does not know raises no alarm.
  std::string new_fault(std::string_view path, std::string_view before, std::string_view after);

 private:
  const Clock::time_point deadline_ = Clock::now() + 3s;
};

}  // namespace superagent::hand
