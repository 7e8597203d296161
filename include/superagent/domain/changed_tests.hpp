#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "superagent/domain/change.hpp"

// What a change does to a project's tests, as far as its diff shows.
namespace superagent {

struct ChangedTests {
  // The test files, and the build files that name them. Empty if none was added or edited.
  std::vector<std::string> paths;
  std::vector<std::string> files;  // The test files alone, also if all were deleted.
  bool has_other_code = false;
  bool has_inline_tests = false;      // New ones in the files of that code, as Rust has them.
  std::vector<std::string> deleted;   // Files and tests.
  std::vector<std::string> skipped;   // Files.
  std::vector<std::string> loosened;  // Files that lost an assertion, or had one changed.
};

// Without `globs`, test files are known by the usual names.
ChangedTests tests_of(const Change& change, const std::vector<std::string>& globs);

// Whether a failed run stopped at compiling or importing. What a `passing` run prints too is no
// sign of that.
bool could_not_load(std::string_view output, std::string_view passing);

}  // namespace superagent
