#include <optional>
#include <utility>

#include "patch.hpp"

namespace superagent::hand {
namespace {

using Action = FilePatch::Action;

std::optional<std::string> after(std::string_view marker, std::string_view line) {
  if (!line.starts_with(marker)) return {};
  return std::string{trim(line.substr(marker.size()))};
}

// Takes the lines between a patch's first and last, one by one.
class Parser {
 public:
  Outcome<> take(std::string_view line, std::size_t number) {
    // In a hunk, a line that starts with a space is the file's own, whatever follows.
    const auto header = is_in(Action::update) ? trim_end(line) : trim(line);
    if (header.starts_with("***")) return take_header(header);
    if (line.empty()) {
      ++blank_lines_;
      return {};
    }
    if (is_in(Action::update)) return take_hunk_line(line, number);
    if (trim(line).empty()) {
      ++blank_lines_;
      return {};
    }
    if (!is_in(Action::add)) return std::unexpected{expected_header};
    if (!line.starts_with('+')) return std::unexpected{"each line of a new file starts with +"};
    files_.back().content.append(std::exchange(blank_lines_, 0), '\n');
    files_.back().content.append(line.substr(1)).append("\n");
    return {};
  }

  Outcome<std::vector<FilePatch>> finish() {
    if (files_.empty()) return std::unexpected{"The patch names no file"};
    for (const FilePatch& file : files_) {
      const bool is_whole =
          file.hunks.empty() ? !file.new_path.empty() : !file.hunks.back().lines.empty();
      if (file.action == Action::update && !is_whole) {
        return std::unexpected{"The patch has a hunk with no lines for " + cut(file.path, 200)};
      }
    }
    return std::move(files_);
  }

 private:
  static constexpr const char* expected_header =
      "expected `*** Add File: PATH`, `*** Delete File: PATH` or `*** Update File: PATH`";

  bool is_in(Action action) const { return !files_.empty() && files_.back().action == action; }

  Outcome<> take_header(std::string_view line) {
    blank_lines_ = 0;
    if (const auto path = after("*** Add File:", line)) {
      files_.push_back({Action::add, *path});
    } else if (const auto removed = after("*** Delete File:", line)) {
      files_.push_back({Action::remove, *removed});
    } else if (const auto updated = after("*** Update File:", line)) {
      files_.push_back({Action::update, *updated});
    } else if (const auto target = after("*** Move to:", line); target && is_in(Action::update)) {
      if (target->empty()) return std::unexpected{"the new path is missing"};
      files_.back().new_path = *target;
    } else if (line == "*** End of File" && !files_.empty()) {
      if (!files_.back().hunks.empty()) files_.back().hunks.back().ends_file = true;
    } else {
      return std::unexpected{expected_header};
    }
    return {};
  }

  // An empty line is one of the file's, less its space, unless it only parts two hunks.
  Outcome<> take_hunk_line(std::string_view line, std::size_t number) {
    auto& hunks = files_.back().hunks;
    const auto blank_lines = std::exchange(blank_lines_, 0);
    if (const auto anchor = after("@@", line)) {
      if (hunks.empty() || !hunks.back().lines.empty()) hunks.push_back({number});
      // A unified diff has line numbers here, which nobody counts on.
      const bool has_numbers = anchor->starts_with('-') && anchor->contains(" @@");
      if (!anchor->empty() && !has_numbers) hunks.back().anchors.push_back(*anchor);
      return {};
    }
    if (line == "\\ No newline at end of file") return {};
    if (!std::string_view{" -+"}.contains(line.front())) {
      return std::unexpected{"each line of a hunk starts with a space, - or +"};
    }
    if (hunks.empty() || hunks.back().ends_file) {
      hunks.push_back({number});
    } else {
      hunks.back().lines.resize(hunks.back().lines.size() + blank_lines);
    }
    hunks.back().lines.push_back({line.front(), std::string{line.substr(1)}});
    return {};
  }

  std::vector<FilePatch> files_;
  std::size_t blank_lines_ = 0;  // Since the last line that was not empty.
};

}  // namespace

Outcome<std::vector<FilePatch>> parse_patch(std::string_view text) {
  const auto lines = lines_of(trim(text));
  // Some models wrap it in a shell's here-document even where no shell reads it.
  const std::size_t first = lines.size() > 3 && lines.front().contains("<<") ? 1 : 0;
  if (lines.empty() || trim(lines[first]) != "*** Begin Patch") {
    return std::unexpected{"The patch must start with the line `*** Begin Patch`"};
  }
  const auto last = lines.size() - 1 - first;
  if (trim(lines[last]) != "*** End Patch") {
    return std::unexpected{"The patch must end with the line `*** End Patch`"};
  }
  Parser parser;
  for (auto at = first + 1; at < last; ++at) {
    const auto line = without_line_end(lines[at]);
    if (const auto taken = parser.take(line, at + 1); !taken) {
      return std::unexpected{"Line " + std::to_string(at + 1) + " of the patch is `" +
                             cut(line, 200) + "`: " + taken.error()};
    }
  }
  return parser.finish();
}

}  // namespace superagent::hand
