#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "superagent/base/error.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent::skills {

inline constexpr std::size_t max_skills = 100;  // Of a repository, or of the operator.
inline constexpr std::size_t max_file_bytes = 256 << 10;

// The name and description in a SKILL.md's front matter; `folder` is left to the caller. Nothing if
// the file says that models are not to use it. The cause of a failure starts with "It".
Result<std::optional<Skill>> read_skill(std::string_view file, const std::string& folder_name);

// For a file of `bytes`, before it is read.
Result<> check_size(std::size_t bytes);

}  // namespace superagent::skills
