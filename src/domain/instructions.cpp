#include "superagent/domain/instructions.hpp"

#include <algorithm>

#include "superagent/domain/globs.hpp"

namespace superagent {

std::vector<InstructionFile> instructions_for(std::vector<InstructionFile> files,
                                              const std::vector<std::string>& paths) {
  const auto matches_a_path = [&](const std::string& glob) {
    return std::ranges::any_of(paths, [&](const auto& path) { return glob_matches(glob, path); });
  };
  std::erase_if(files, [&](const InstructionFile& file) {
    return !file.globs.empty() && std::ranges::none_of(file.globs, matches_a_path);
  });
  return files;
}

}  // namespace superagent
