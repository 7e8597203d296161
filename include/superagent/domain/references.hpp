#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace superagent {

// The first addresses of a text, and each `#12` or `owner/repo#12` outside code, in their order.
std::vector<std::string> references_in(std::string_view text);

// The issues of `repository` that a pull request with this text closes, as by "Fixes #12".
std::vector<int> issues_closed_by(std::string_view text, std::string_view repository);

// The pull request that a commit with this message has merged or squashed, or zero.
int pull_merged_by(std::string_view message);

// Whether a commit with this message says that it reverts that pull request, or one of `commits`.
bool reverts(std::string_view message, std::string_view repository, int pull,
             const std::vector<std::string>& commits);

}  // namespace superagent
