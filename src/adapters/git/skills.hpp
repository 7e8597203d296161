#pragma once

#include <functional>
#include <string>
#include <vector>

#include "objects.hpp"

namespace superagent::git {

struct FoundSkills {
  std::vector<Skill> skills;
  std::vector<std::string> warnings;
};

// The skills of `commit`. `paths` are the entries of its root and of .github.
void find_skills(RunGit run, const std::string& commit, const std::vector<std::string>& paths,
                 std::function<void(FoundSkills)> done);

}  // namespace superagent::git
