#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "superagent/domain/change.hpp"

namespace superagent::git {

// Whom the text of a CODEOWNERS file names for `files`, without the "@". Mail addresses are left
// out, since a review cannot be requested of one.
std::vector<std::string> owners_of(std::string_view rules, const std::vector<FileDiff>& files);

}  // namespace superagent::git
