// Reads a devcontainer's files from the trusted commit in the mirror.
#pragma once

#include "superagent/adapters/devcontainer/devcontainer.hpp"
#include "superagent/domain/workspace.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::machine {

void read_devcontainer(os::Loop& loop, const Workspace& workspace,
                       const Done<devcontainer::Plan>& done);

// A text that changes with the Dockerfile and with the files that it copies.
void read_build_inputs(os::Loop& loop, const Workspace& workspace, const devcontainer::Image& image,
                       const Done<std::string>& done);

}  // namespace superagent::machine
