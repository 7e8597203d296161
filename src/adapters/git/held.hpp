#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "superagent/adapters/git/held.hpp"

// Admitted commits that wait for their push. These functions throw filesystem_error.
namespace superagent::git {

struct Held {
  std::filesystem::path pack;
  std::string base_branch;
  std::filesystem::path lfs_objects;  // It may not exist.
};

// Takes the file `pack`. A ticket pushes only its latest commit, so its earlier ones go.
void hold(const std::filesystem::path& mirror, TicketId ticket, const std::string& commit,
          const std::filesystem::path& pack, const std::string& base_branch);
std::optional<Held> find_held(const std::filesystem::path& mirror, const std::string& commit);
void release(const std::filesystem::path& mirror, const std::string& commit);

}  // namespace superagent::git
