#pragma once

#include "workspace_runtime.hpp"

// The daemon's own git commands. They run inside the sandbox like any job, and their answers are
// trusted no further.
namespace superagent::machine::git {

// Whether `commit` is admitted and not yet pushed. Then it comes from the ticket's own pack.
bool is_held(const Workspace& workspace, const std::string& commit);

// Into an empty tree, borrowing the mirror's objects.
void clone(WorkspaceRuntime& runtime, const std::string& commit, Done<> done);
void move_to(WorkspaceRuntime& runtime, const std::string& commit, Done<> done);
// Removes what a killed git has left. Only while nothing else runs.
void unlock(WorkspaceRuntime& runtime, Done<> done);

// Only the repository's own branches and tags.
void fetch(WorkspaceRuntime& runtime, Done<std::string> done);

// As in Machine.
void fetch_and_fill_in(WorkspaceRuntime& runtime, Done<std::string> done);
void inspect(WorkspaceRuntime& runtime, const std::string& published, Done<Unpublished> done);
void bundle(WorkspaceRuntime& runtime, Done<Bundle> done);
void adopt(WorkspaceRuntime& runtime, const std::string& from, const std::string& to, Done<> done);

}  // namespace superagent::machine::git
