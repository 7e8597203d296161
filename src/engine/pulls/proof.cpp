#include "pulls/proof.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_named = 8;
constexpr std::size_t max_proof_paths = 500;

// A model chose the names, so they stay text.
std::string named(const std::vector<std::string>& names) {
  std::vector<std::string> spans;
  for (std::string name : names | std::views::take(max_named)) {
    std::ranges::replace(name, '`', '\'');
    spans.push_back("`" + first_words(name, 120) + "`");
  }
  if (names.size() > max_named) spans.push_back(fmt::format("{} more", names.size() - max_named));
  return join(spans, ", ");
}

}  // namespace

bool is_provable(const Change& change, const ChangedTests& tests) {
  return !change.base.empty() && tests.has_other_code && !tests.paths.empty() &&
         tests.paths.size() <= max_proof_paths;
}

std::string proof_from_diff(const ChangedTests& tests) {
  if (tests.paths.empty() && tests.has_inline_tests)
    return "**Proof:** none, since the new tests share their files with the code that they test.";
  if (tests.paths.empty()) return "**Proof:** no test was changed or added.";
  if (!tests.has_other_code)
    return "**Proof:** none is needed, since only tests and documents were changed.";
  return "**Proof:** none, since too many tests were changed or the change has no base.";
}

std::string proof_from_runs(const Job& passing, const Job& proof, const Job& control) {
  const char* words = "the changed tests fail without the rest of the change.";
  if (passing.exit_code != 0) {
    words = "none, since the tests fail with the change.";
  } else if (proof.exit_code == 0) {
    words = "the changed tests pass without the rest of the change, so they do not show its need.";
  } else if (control.exit_code != 0) {
    words = "none, since the base's own tests do not pass either.";
  } else if (!proof.exit_code) {
    words = "none, since on the base the changed tests did not run to an end.";
  } else if (could_not_load(proof.output, passing.output)) {
    words = "none, since the changed tests cannot be built or imported on the base.";
  }
  return std::string{"**Proof:** "} + words;
}

std::string tests_to_check(const ChangedTests& tests) {
  std::vector<std::string> parts;
  if (!tests.deleted.empty()) parts.push_back("deleted: " + named(tests.deleted));
  if (!tests.skipped.empty()) parts.push_back("skipped in " + named(tests.skipped));
  if (!tests.loosened.empty())
    parts.push_back("assertions changed or removed in " + named(tests.loosened));
  return parts.empty() ? "" : "**Tests to check:** " + join(parts, "; ") + ".";
}

}  // namespace superagent::engine
