#pragma once

#include <functional>

#include "commands.hpp"

namespace superagent::git {

using ReadMirror = std::function<void(Arguments, std::function<void(const std::string&)>)>;

// As Checkout::pull_commits. `base` is where an unmerged pull request would go.
void find_pull_commits(const ReadMirror& git, const PullHead& pull, const std::string& base,
                       const std::function<void(std::vector<std::string>)>& done);

}  // namespace superagent::git
