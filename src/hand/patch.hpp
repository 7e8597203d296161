// The patch format that OpenAI's models are trained on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text.hpp"

namespace superagent::hand {

struct Hunk {
  struct Line {
    char mark = ' ';  // ' ' stays, '-' goes and '+' is new.
    std::string text;
  };

  std::size_t line_in_patch = 0;
  std::vector<std::string> anchors;  // What follows each "@@": lines that come before it, in order.
  std::vector<Line> lines;
  bool ends_file = false;
};

struct FilePatch {
  enum class Action : char { add = 'A', remove = 'D', update = 'M' };

  Action action = Action::update;
  std::string path;
  std::string content;      // Of one that is added.
  std::string new_path;     // Of one that is updated, if it also moves.
  std::vector<Hunk> hunks;  // Of one that is updated.
};

Outcome<std::vector<FilePatch>> parse_patch(std::string_view text);

// Each hunk goes to the first place after the one before where its lines are: exactly, or else with
// other white space at their ends, or other dashes and quotes. Lines that stay keep their bytes,
// and new ones get the line end of their place.
Outcome<std::string> apply_hunks(std::string_view content, const std::vector<Hunk>& hunks);

}  // namespace superagent::hand
