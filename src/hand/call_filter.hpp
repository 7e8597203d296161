#pragma once

#include "system.hpp"

namespace superagent::hand {

// A file with a seccomp program for bubblewrap. It denies the kernel's keyrings, which no namespace
// separates. In a shared folder it also denies what would evade the owner's limits: System V
// objects, which outlive their job, and fallocate, which can fill a disk between two checks.
// With `emulates_root`, calls that would need a second user succeed and do nothing.
Descriptor call_filter(bool shared_folder, bool emulates_root = false);

}  // namespace superagent::hand
