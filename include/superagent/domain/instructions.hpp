#pragma once

#include <string>
#include <vector>

#include "superagent/domain/workspace.hpp"

namespace superagent {

// Those of `files` that are for all work, or for one of `paths`, which are relative to the
// repository's root. In a glob `**` stands for any number of folders, and one that matches a folder
// matches all that is in it.
std::vector<InstructionFile> instructions_for(std::vector<InstructionFile> files,
                                              const std::vector<std::string>& paths);

}  // namespace superagent
