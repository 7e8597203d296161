#pragma once

#include "workspace_runtime.hpp"

// The checkout's way into a snapshot and out of it. All of it runs inside the sandbox.
namespace superagent::machine::git {

// Before `prepare`: removes the name of the ticket's branch, which other tickets must not see.
void leave_branch(WorkspaceRuntime& runtime, Done<> done);
// After it: notes if it changed files of the commit, which moving to another would undo.
void note_changes(WorkspaceRuntime& runtime, Done<> done);

// In a new workspace: makes the branches as a fresh clone would have them.
void enter_snapshot(WorkspaceRuntime& runtime, Done<> done);
// Whether the `prepare` that ran on `prepared` would find all the same on `commit`.
void has_same_inputs(WorkspaceRuntime& runtime, const std::string& prepared,
                     const std::string& commit, Done<bool> done);

}  // namespace superagent::machine::git
