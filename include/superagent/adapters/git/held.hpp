#pragma once

#include <filesystem>
#include <string_view>

#include "superagent/domain/ids.hpp"

namespace superagent::git {

// Every job can read a mirror, so an admitted commit waits for its push outside it, in a pack of
// all that the remote's branches lacked. The file exists only during that wait.
std::filesystem::path held_pack(const std::filesystem::path& mirror, TicketId ticket,
                                std::string_view commit);
// Beside it, a tar file with the commit's new LFS files as they lie in a git folder, if it has any.
inline std::filesystem::path held_lfs_objects(const std::filesystem::path& mirror, TicketId ticket,
                                              std::string_view commit) {
  return held_pack(mirror, ticket, commit).replace_extension(".lfs");
}

}  // namespace superagent::git
