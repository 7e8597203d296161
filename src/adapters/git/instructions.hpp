#pragma once

#include "objects.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent::git {

// The instruction files of `commit` and those that they import, the ones nearest the root first.
// Files with the same text count as one.
void find_instructions(RunGit run, const std::string& commit,
                       std::function<void(std::vector<InstructionFile>)> done);

}  // namespace superagent::git
