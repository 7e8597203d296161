#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace superagent::git {

struct Clone {
  std::string repository;
  std::uintmax_t bytes = 0;  // Received so far.
};

// The mirrors in `directory` that are receiving their first objects, or were when git was killed.
// It only looks at files, so any process may ask.
std::vector<Clone> first_clones(const std::filesystem::path& directory);

}  // namespace superagent::git
