#pragma once

#include "workspace_runtime.hpp"

// Between a workspace and its archive: a tarball of .git, which holds only the workspace's own
// objects, and of the files that differ from HEAD. Unlike a bundle, it also has the index, the
// stashes and a half-done merge or rebase.
namespace superagent::machine {

// Stores an archive, unless the workspace holds nothing unpublished.
void save_work(WorkspaceRuntime& runtime, Done<KeptWork> done);
// Into a workspace that has just been built.
void restore_work(WorkspaceRuntime& runtime, const Done<>& done);

}  // namespace superagent::machine
