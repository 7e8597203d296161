#include "log_excerpt.hpp"

#include <algorithm>
#include <array>

#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_line = 1000;
constexpr std::string_view gap = "[…]\n";

bool looks_like_failure(std::string_view line) {
  constexpr std::array<std::string_view, 7> signs{"error:", "Error:",   "ERROR",    "FAIL",
                                                  "not ok", "panicked", "##[error]"};
  return std::ranges::any_of(signs, [&](std::string_view sign) { return line.contains(sign); });
}

// Actions starts each line with "2021-04-05T15:42:49.0017341Z ".
std::string_view without_time(std::string_view line) {
  const auto end = line.substr(0, 34).find("Z ");
  return end != npos && end >= 19 && line.substr(0, end).contains('T') &&
                 line.substr(0, end).contains(':')
             ? line.substr(end + 2)
             : line;
}

void erase_colours(std::string& line) {
  for (auto start = line.find("\x1b["); start != npos; start = line.find("\x1b[", start)) {
    const auto last = line.find_first_not_of("0123456789;?", start + 2);
    line.erase(start, last == npos ? npos : last + 1 - start);
  }
}

}  // namespace

std::string plain_log_line(std::string line) {
  erase_colours(line);
  line.erase(0, line.size() - without_time(line).size());
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

void LogExcerpt::add(std::string_view piece) {
  for (;;) {
    const auto end = piece.find('\n');
    line_.append(piece.substr(0, std::min(end, max_line - line_.size())));
    if (end == npos) return;
    end_line();
    piece.remove_prefix(end + 1);
  }
}

void LogExcerpt::end_line() {
  const std::string line = plain_log_line(line_);
  recent_.append(line).append("\n");
  if (line.starts_with("##[error]")) error_end_ = recent_.size();
  if (first_failures_.size() + line.size() < max_bytes_ / 4 && looks_like_failure(line)) {
    first_failures_.append(line).append("\n");
  }
  line_.clear();
  if (recent_.size() < 4 * max_bytes_) return;
  keep_lead_up();
  recent_.erase(0, recent_.size() - max_bytes_);
}

void LogExcerpt::keep_lead_up() {
  if (error_end_ > 0) lead_up_ = tail(std::string_view{recent_}.substr(0, error_end_), max_bytes_);
  error_end_ = 0;
}

std::string LogExcerpt::finish() {
  if (!line_.empty()) end_line();
  keep_lead_up();
  const auto whole = valid_utf8(lead_up_.empty() ? recent_ : lead_up_);
  if (whole.size() + 3 < max_bytes_) return whole;
  const auto failures = valid_utf8(first_failures_);
  auto end = tail(whole, max_bytes_ - std::min(max_bytes_, failures.size() + gap.size()));
  if (const auto cut = end.find('\n'); cut + 1 < end.size()) end.remove_prefix(cut + 1);
  std::string excerpt;
  for (const auto& line : split(failures, '\n')) {
    if (!end.contains(line)) excerpt.append(line).append("\n");
  }
  return std::string{tail(excerpt.append(gap).append(end), max_bytes_)};
}

}  // namespace superagent::github
