#pragma once

#include "workspace_runtime.hpp"

// Between a workspace and its archive: a tarball of .git, which holds only the workspace's own
// objects, and of the files that differ from HEAD. Unlike a bundle, it also has the index, the
// stashes and a half-done merge or rebase.
namespace superagent::machine {

// Stores an archive, unless the workspace holds nothing unpublished.
void save_work(WorkspaceRuntime& runtime, Done<KeptWork> done);
// The commits that the archive borrows and that no ref of the mirror leads to any longer. Another
// machine's copy of the mirror must be given them.
void find_borrowed(Context& context, const Workspace& workspace,
                   Done<std::vector<std::string>> done);
// Into a workspace that has just been built.
void restore_work(WorkspaceRuntime& runtime, const Done<>& done);

}  // namespace superagent::machine
