#include "prepare_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "storage.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t whole_bytes = 4000;
constexpr std::size_t part_bytes = 1300;  // The first errors, the last ones, and the end.
constexpr std::size_t line_bytes = 300;
constexpr std::size_t searched_bytes = 2 << 20;
constexpr int lines_after_error = 2;
constexpr std::size_t kept_logs = 20;

// As Java, Node, Python and Ruby print them. npm puts its own words first.
bool is_stack_frame(std::string_view line) {
  const auto text = trim(line);
  return line.contains("   at ") || text.starts_with("at ") || text.starts_with("File \"") ||
         text.starts_with("from /");
}

bool tells_of_error(std::string_view line) {
  if (line.contains("Error:") || line.contains("Exception:")) return true;
  const auto text = " " + lowercase(line) + " ";
  // Not as a part of a name, such as libgpg-error or error.o.
  const auto is_in_name = [&](std::size_t at) {
    return std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
           std::string_view{"-_/"}.contains(text[at]) || (text[at] == '.' && text[at + 1] != ' ');
  };
  for (const std::string_view word : {"error", "err!", "fatal", "failed", "failure", "panicked",
                                      "not found", "no such", "denied", "caused by"}) {
    const auto at = text.find(word);
    if (at != text.npos && !is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

void delete_old_logs(const fs::path& folder) {
  auto logs = entries_of(folder);
  std::ranges::sort(logs, std::greater{});
  std::error_code ignored;
  for (std::size_t index = kept_logs; index < logs.size(); ++index)
    fs::remove(logs[index], ignored);
}

// Their names sort by time.
fs::path new_log_in(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return folder / fmt::format("{}-{}.log", system_now().time_since_epoch().count(), random_hex(4));
}

}  // namespace

std::string failing_part(std::string_view output) {
  output = trim(output);
  if (output.size() <= whole_bytes) return std::string{output};
  auto end = tail(output, part_bytes);
  end.remove_prefix(end.find('\n') + 1);

  std::string first;
  OutputTail last{part_bytes};
  int wanted = 0;
  for (const auto& line : split(output.substr(0, output.size() - end.size()), '\n')) {
    if (is_stack_frame(line)) continue;
    if (tells_of_error(line)) wanted = 1 + lines_after_error;
    if (wanted == 0) continue;
    --wanted;
    const auto text = clip(line, line_bytes) + "\n";
    if (last.empty() && first.size() + text.size() <= part_bytes) {
      first += text;
    } else {
      last.append(text);
    }
  }
  return fmt::format("{}{}{}[…]\n{}", first, last.dropped() > 0 ? "[…]\n" : "", last.text(), end);
}

PrepareLog::PrepareLog(const fs::path& folder, bool is_trusted)
    : path_{new_log_in(folder)}, file_{path_}, is_trusted_{is_trusted}, began_at_{steady_now()} {}

PrepareLog::~PrepareLog() {
  std::error_code ignored;
  if (!is_kept_) fs::remove(path_, ignored);
}

void PrepareLog::append(std::string_view bytes) {
  file_.append(bytes);
  end_.append(bytes);
}

std::string PrepareLog::progress() const {
  auto text = fmt::format("Setting up a workspace: `prepare` has run for {}.",
                          format_duration(steady_now() - began_at_));
  const auto lines = split(trim(end_.text()), '\n');
  // The Router reads this, and takes it for the daemon's own words.
  if (!is_trusted_ || lines.empty()) return text;
  auto line = first_words(lines.back(), 200);
  std::erase(line, '`');
  return fmt::format("{} Its last line: `{}`", text, line);
}

std::string PrepareLog::keep() {
  const auto size = file_.finish(0).output_bytes;
  if (size == 0) return {};
  is_kept_ = true;
  delete_old_logs(path_.parent_path());
  // What a full disk has kept out of the file is still in memory.
  const auto start = std::max<std::int64_t>(0, size - std::int64_t{searched_bytes});
  const auto text = is_there(path_) ? read_page(path_, {}, start, searched_bytes).text : "";
  return fmt::format(" Its output is in {}:\n{}", path_.string(),
                     failing_part(text.empty() ? end_.text() : text));
}

}  // namespace superagent::machine
