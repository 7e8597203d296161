#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "superagent/adapters/git/mirrors.hpp"
#include "superagent/os/process.hpp"

// How git is started, and what its failures mean.
namespace superagent::git {

using Arguments = std::vector<std::string>;

// Keeps the operator's proxy, certificate and ssh settings, and carries the remote's token.
os::Command remote_command(const std::filesystem::path& mirror, const Remote& remote,
                           Arguments arguments);
// What such a command calls the remote. The operator's `insteadOf` rules do not apply to a web
// address, since another transport would use the operator's own credentials.
std::string address_of(const Remote& remote);
// Fetches these, and does nothing besides.
Arguments fetch_arguments(const Remote& remote, const Arguments& refspecs);
// git-lfs with its files in `store`. It speaks to the remote, which it calls `lfs_remote`, whatever
// the repository's .lfsconfig says.
inline constexpr const char* lfs_remote = "superagent";
os::Command lfs_command(const std::filesystem::path& mirror, const std::filesystem::path& store,
                        const Remote& remote, Arguments arguments);
// Prints a repository's file in git's config format, and follows none of its includes.
Arguments read_config(const std::string& blob);
os::Command tar_command(Arguments arguments);
// Runs in one of the operator's own repositories.
os::Command operator_command(const std::filesystem::path& repository, Arguments arguments);
// Signs its standard input as git would.
os::Command sign_command(const std::string& key);

// What a failed program said, on one line.
std::string complaint(const os::Exit& exit);
// `action` completes "Cannot … <repository>": "fetch", "push to".
Error remote_error(const Remote& remote, std::string_view action, const os::Exit& exit);

// The first few, for a refusal.
std::string short_ids(const std::vector<std::string>& commits);
// For a worker whose history lacks the tip of the remote's `branch`.
std::unexpected<Error> behind_remote(const std::string& branch);
// The same, if they were rewriting it.
std::unexpected<Error> pushed_meanwhile(const std::string& branch,
                                        const std::vector<std::string>& commits);
std::unexpected<Error> checked_out(const std::string& branch, const std::string& path);

// Names from outside pass these before they become part of an argument.
Result<> check_commit_id(std::string_view commit);
Result<> check_branch_name(std::string_view branch);
Result<> check_push_target(const Remote& remote, std::string_view branch);

}  // namespace superagent::git
