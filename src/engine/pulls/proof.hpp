#pragma once

#include "core/context.hpp"
#include "superagent/domain/changed_tests.hpp"

// The footer's lines on whether the changed tests test anything. See docs/proof.md.
namespace superagent::engine {

// Whether running `tests` on the base can show anything.
bool is_provable(const Change& change, const ChangedTests& tests);
// For a change that is not.
std::string proof_from_diff(const ChangedTests& tests);
// `passing` ran on the whole change, `proof` on the base with the changed tests, and `control` on
// the base alone.
std::string proof_from_runs(const Job& passing, const Job& proof, const Job& control);
// Empty if no test was deleted, skipped or loosened.
std::string tests_to_check(const ChangedTests& tests);

}  // namespace superagent::engine
