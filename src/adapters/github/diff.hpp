#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "superagent/ports/forge.hpp"

namespace superagent::github {

struct LineRange {
  std::int64_t first = 0;
  std::int64_t last = 0;

  bool operator==(const LineRange&) const = default;
};

// The lines of the new file that a patch shows.
std::vector<LineRange> lines_in(std::string_view patch);

// By path. None for a file whose patch GitHub leaves out.
using DiffLines = std::map<std::string, std::optional<std::vector<LineRange>>>;

// Refuses comments outside the diff, and says where comments may go.
Result<> check_lines(const std::vector<ReviewComment>& comments, const DiffLines& diff);

}  // namespace superagent::github
