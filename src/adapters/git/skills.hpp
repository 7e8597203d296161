#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace superagent::git {

struct FoundSkills {
  std::vector<Skill> skills;
  std::vector<std::string> warnings;
};

// Runs git in the mirror with these arguments and input, and goes on with its output.
using RunGit = std::function<void(Arguments, std::string, std::function<void(const std::string&)>)>;

// The skills of `commit`. `paths` are the entries of its root and of .github.
void find_skills(RunGit run, const std::string& commit, const std::vector<std::string>& paths,
                 std::function<void(FoundSkills)> done);

}  // namespace superagent::git
