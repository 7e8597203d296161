#include "diff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

std::string describe(const std::vector<LineRange>& ranges) {
  std::vector<std::string> parts;
  for (const auto& range : ranges) parts.push_back(fmt::format("{}-{}", range.first, range.last));
  return parts.empty() ? "none" : clip(join(parts, ", "), 500);
}

}  // namespace

std::vector<LineRange> lines_in(std::string_view patch) {
  std::vector<LineRange> ranges;
  for (const auto& line : split(patch, '\n')) {
    // "@@ -3,7 +4,8 @@ context"; a count of one is left out.
    const auto plus = line.find(" +");
    if (!line.starts_with("@@ -") || plus == std::string::npos) continue;
    const auto span = line.substr(plus + 2, line.find(' ', plus + 2) - plus - 2);
    const std::int64_t first = static_cast<int>(leading_number(span));
    const int count = span.contains(',') ? static_cast<int>(number_after(span, ",")) : 1;
    if (count > 0) ranges.push_back({first, first + count - 1});
  }
  return ranges;
}

Result<> check_lines(const std::vector<ReviewComment>& comments, const DiffLines& diff) {
  std::vector<std::string> faults;
  bool has_unknown_file = false;
  for (const ReviewComment& comment : comments) {
    const auto file = diff.find(comment.path);
    if (file == diff.end()) {
      faults.push_back(fmt::format("{}:{} is in no changed file.", comment.path, comment.line));
      has_unknown_file = true;
      continue;
    }
    const auto holds = [&](const LineRange& range) {
      return range.first <= comment.line && comment.line <= range.last;
    };
    if (!file->second || std::ranges::any_of(*file->second, holds)) continue;
    faults.push_back(fmt::format("{}:{} is outside the diff, whose lines in that file are {}.",
                                 comment.path, comment.line, describe(*file->second)));
  }
  if (faults.empty()) return {};
  if (has_unknown_file) {
    std::vector<std::string> paths;
    for (const auto& [path, _] : diff) paths.push_back(path);
    faults.push_back("The changed files are " + clip(join(paths, ", "), 1000) + ".");
  }
  return refuse(join(faults, " "), "Move those comments into the diff, or into the review's text.");
}

}  // namespace superagent::github
