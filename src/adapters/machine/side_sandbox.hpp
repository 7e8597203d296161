#pragma once

#include "workspace_runtime.hpp"

namespace superagent::machine {

// A sandbox in a throwaway folder, for something other than a workspace's jobs. Of `workspace` it
// has the repository, and `recipe` in place of its own.
std::shared_ptr<WorkspaceRuntime> make_side_sandbox(Context& context, Workspace workspace,
                                                    Recipe recipe,
                                                    WorkspaceRuntime::Additions additions = {});
// Ends it, deletes its folder and resets the pointer, which may be null.
void remove_side_sandbox(std::shared_ptr<WorkspaceRuntime>& sandbox);

}  // namespace superagent::machine
