#include "side_sandbox.hpp"

namespace superagent::machine {

std::shared_ptr<WorkspaceRuntime> make_side_sandbox(Context& context, Workspace workspace,
                                                    Recipe recipe,
                                                    WorkspaceRuntime::Additions additions) {
  workspace.recipe = std::move(recipe);
  auto backend = local_backend(context, Storage::throwaway_name(), workspace);
  auto sandbox = std::make_shared<WorkspaceRuntime>(context, workspace, std::move(backend));
  sandbox->set_additions(std::move(additions));
  return sandbox;
}

void remove_side_sandbox(std::shared_ptr<WorkspaceRuntime>& sandbox) {
  if (!sandbox) return;
  sandbox->shut_down();
  sandbox->backend().discard();
  sandbox.reset();
}

}  // namespace superagent::machine
