#pragma once

#include <string>

namespace superagent::hand {

// A seccomp program for bubblewrap. It denies the kernel's keyrings, which no namespace separates.
// In a shared folder it also denies what would slip past the owner's limits: System V objects,
// which outlive their job, and fallocate, which fills a disk between two looks.
std::string call_filter(bool shared_folder);

}  // namespace superagent::hand
