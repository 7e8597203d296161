#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// A mirror's files. Other users read them, so modes are set whatever our umask is. These functions
// throw filesystem_error.
namespace superagent::git {

void make_folder(const std::filesystem::path& folder);

// One path component, different for each repository.
std::string folder_name(std::string_view repository);
// The way back.
std::string repository_of(const std::filesystem::path& mirror);

// Makes an empty bare repository, all at once, unless it exists, and points HEAD at the branch.
void ensure_mirror(const std::filesystem::path& mirror, const std::string& default_branch);

// Removes what a killed git leaves behind. No git may be at work in the mirror.
void sweep(const std::filesystem::path& mirror);

// Earlier versions kept tickets' unpushed commits under refs of the mirror.
void drop_ticket_refs(const std::filesystem::path& mirror);

// What belongs to a mirror and is not for jobs, which can read all of the mirror itself.
std::filesystem::path private_folder(const std::filesystem::path& mirror);
// A missing file is empty.
std::string read_whole(const std::filesystem::path& file);
// All at once, with its folders.
void write_whole(const std::filesystem::path& file, std::string_view content);

// An object folder that borrows the mirror's, for objects that have not been checked.
std::filesystem::path quarantine_of(const std::filesystem::path& mirror);
void open_quarantine(const std::filesystem::path& mirror);

std::ptrdiff_t count_packs(const std::filesystem::path& mirror);

}  // namespace superagent::git
