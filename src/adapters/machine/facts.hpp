#pragma once

#include "workspace_runtime.hpp"

namespace superagent::machine {

// Asks the sandbox about itself and about `commit`.
void find_facts(WorkspaceRuntime& runtime, const std::string& commit, Done<WorkspaceFacts> done);

}  // namespace superagent::machine
