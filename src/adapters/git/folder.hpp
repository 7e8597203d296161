#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// A mirror's files. Other users read them, so modes are set whatever our umask is. These functions
// throw filesystem_error.
namespace superagent::git {

// One path component, different for each repository.
std::string folder_name(std::string_view repository);
// The way back.
std::string repository_of(const std::filesystem::path& mirror);

// Makes an empty bare repository, all at once, unless it exists, and points HEAD at the branch.
void ensure_mirror(const std::filesystem::path& mirror, const std::string& default_branch);

// Removes what a killed git leaves behind. No git may be at work in the mirror.
void sweep(const std::filesystem::path& mirror);

// An object folder that borrows the mirror's, for objects that have not been checked.
std::filesystem::path quarantine_of(const std::filesystem::path& mirror);
void open_quarantine(const std::filesystem::path& mirror);

std::ptrdiff_t count_packs(const std::filesystem::path& mirror);

}  // namespace superagent::git
