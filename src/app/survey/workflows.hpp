#pragma once

#include "draft.hpp"

// What a repository's GitHub Actions workflows say of how it builds.
namespace superagent::survey {

// The values that steps give to `input` of actions whose name starts with `action`, with a matrix's
// spelt out. If Copilot's set-up steps give any, only those.
Words action_inputs(const Project& project, std::string_view action, const char* input);

// Whether a line of some workflow matches `pattern`, which has a group.
bool workflows_mention(const Project& project, const char* pattern);

// Adds the commands of Copilot's set-up steps to `prepare`.
void add_copilot_steps(const Project& root, Draft& draft);

}  // namespace superagent::survey
