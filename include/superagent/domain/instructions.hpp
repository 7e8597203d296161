#pragma once

#include <string>
#include <vector>

#include "superagent/domain/workspace.hpp"

namespace superagent {

// Those of `files` that are for all work, or for one of `paths`.
std::vector<InstructionFile> instructions_for(std::vector<InstructionFile> files,
                                              const std::vector<std::string>& paths);

}  // namespace superagent
