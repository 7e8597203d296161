#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "commands.hpp"

// Git LFS's files. A mirror keeps them where git-lfs does, so a workspace that borrows the mirror's
// objects finds them too. It has only those that a remote has.
namespace superagent::git {

// The id of the object that a pointer names. Empty if `text` is no pointer.
std::string lfs_id(std::string_view text);
// Below a git folder.
std::filesystem::path lfs_path(const std::string& id);

// The contents of the files in a worker's tar file, by the ids that they really have.
Result<std::map<std::string, std::string>> read_lfs_objects(const std::string& tar);

// A store for git-lfs whose objects are the mirror's, and whose logs no job can read.
std::filesystem::path lfs_store_of(const std::filesystem::path& mirror);

// Whether a .lfsconfig, as `git config -z --list` prints it, names a server other than the remote.
bool names_another_server(std::string_view config, const Remote& remote);

}  // namespace superagent::git
