#pragma once

#include "workspace_runtime.hpp"

namespace superagent::machine {

// Has the hand carry out `request` inside the sandbox.
void call_file_tool(WorkspaceRuntime& runtime, const FileRequest& request, Done<FileReply> done);

// Lets a shell command call `apply_patch`, as models that are trained on that tool often do.
std::string with_patch_command(const std::string& command);

}  // namespace superagent::machine
