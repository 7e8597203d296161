#include "log_excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_line = 1000;
constexpr int detail_lines = 6;  // After a failure's line, such as what was expected.
constexpr std::string_view gap = "[…]\n";

bool looks_like_failure(std::string_view line) {
  constexpr std::array<std::string_view, 7> signs{"error:", "Error:",   "ERROR",    "FAIL",
                                                  "not ok", "panicked", "##[error]"};
  return std::ranges::any_of(signs, [&](std::string_view sign) { return line.contains(sign); });
}

// As the common test runners report a test that begins or passes.
bool looks_like_pass(std::string_view line) {
  constexpr std::array<std::string_view, 9> starts{
      "ok ", "PASS ", "PASS: ", "--- PASS", "=== RUN", "[ RUN  ", "[       OK ]", "✓", "✔"};
  line = trim(line);
  return !line.contains("FAIL") &&
         (std::ranges::any_of(starts,
                              [&](std::string_view one) { return line.starts_with(one); }) ||
          line.ends_with(" ... ok") || line.contains("...   Passed ") ||
          (line.contains("::") && line.contains(" PASSED")));
}

bool starts_with_time(std::string_view line) {
  constexpr std::string_view shape = "0000-00-00T00:00:00";
  return std::ranges::equal(line.substr(0, shape.size()), shape, [](char one, char wanted) {
    return wanted == '0' ? one >= '0' && one <= '9' : one == wanted;
  });
}

// Actions starts each line with "2021-04-05T15:42:49.0017341Z ", and a program may add its own.
std::string_view without_times(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  while (starts_with_time(line)) {
    const auto end = line.find_first_not_of("0123456789-+:.TZ");
    if (end == npos) return {};
    if (line[end] != ' ') break;
    line.remove_prefix(end + 1);
  }
  return line;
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
  line.erase(0, line.size() - without_times(line).size());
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
  std::string line = plain_log_line(std::exchange(line_, {}));
  if (line == "##[endgroup]") return;
  // TAP has a heading for each test.
  if (looks_like_pass(line) || (passes_ > 0 && line.starts_with("# "))) {
    details_left_ = 0;
    ++passes_;
    last_pass_ = std::move(line);
    return;
  }
  end_passes();
  if (line.starts_with("##[group]Run ")) begin_step();
  recent_.append(line).append("\n");
  if (line.starts_with("##[error]")) error_end_ = recent_.size();
  const bool is_failure = looks_like_failure(line);
  const bool is_detail = details_left_ > 0 && line.starts_with(' ');
  details_left_ = is_detail ? details_left_ - 1 : is_failure ? detail_lines : 0;
  step_failed_ = step_failed_ || is_failure;
  if ((is_failure || is_detail) && first_failures_.size() + line.size() < max_bytes_ / 2)
    first_failures_.append(line).append("\n");
  if (recent_.size() < 4 * max_bytes_) return;
  keep_lead_up();
  const std::size_t excess = recent_.size() - max_bytes_;
  recent_.erase(0, excess);
  step_start_ -= std::min(step_start_, excess);
  is_cut_ = true;
}

// The last stays, since it may name the test that crashed or hung.
void LogExcerpt::end_passes() {
  if (passes_ > 1) recent_ += fmt::format("[… {} lines of passing tests …]\n", passes_ - 1);
  if (passes_ > 0) recent_.append(last_pass_).append("\n");
  passes_ = 0;
}

void LogExcerpt::begin_step() {
  if (!step_failed_ && recent_.size() > step_start_) {
    recent_.resize(step_start_);
    if (!recent_.ends_with(gap)) recent_ += gap;
  }
  step_start_ = recent_.size();
  step_failed_ = false;
}

void LogExcerpt::keep_lead_up() {
  if (error_end_ > 0) lead_up_ = tail(std::string_view{recent_}.substr(0, error_end_), max_bytes_);
  error_end_ = 0;
}

std::string LogExcerpt::finish() {
  if (!line_.empty()) end_line();
  end_passes();
  keep_lead_up();
  const auto whole = valid_utf8(lead_up_.empty() ? recent_ : lead_up_);
  if (!is_cut_ && whole.size() + 3 < max_bytes_) return whole;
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
