#pragma once

#include <string>

namespace superagent::hand {

// If `workspace` links to a snapshot, then for this process and its children the snapshot's files
// show through those of its tree/, home/ and tmp/. What they write goes only to the workspace.
void mount_snapshot(const std::string& workspace);

// Dies unless that would work in `workspace`, where it leaves some scraps.
void try_overlay(const std::string& workspace);

}  // namespace superagent::hand
