#pragma once

#include <set>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"

// What `admit` lets files and commit messages hold, as functions of git's output.
namespace superagent::git {

// A new commit, or a new file and the first commit that has it.
struct NewObject {
  std::string id;
  std::string commit;
  std::string path;  // Empty for a commit.
};

// `objects` has a line "TYPE SIZE PATH" and `ids` a line "ID PATH" for each new object, and what a
// commit adds follows that commit.
std::vector<NewObject> commits_and_files(std::string_view ids, std::string_view objects);
// The input for `git cat-file --batch`.
std::string batch_request(const std::vector<NewObject>& objects);

struct Leak {
  std::string place;  // Never the value.
  std::string line;   // A line of the value that is enough to know it by.
};

// `batch` is git's answer to the request for `objects`. No fixture may hold a secret of our own.
std::vector<Leak> find_leaks(const std::vector<NewObject>& objects, std::string_view batch,
                             const std::vector<std::string>& fixtures);
// `known` are the lines that the remote has already.
Result<> check_leaks(const std::vector<Leak>& leaks, const std::set<std::string>& known);

// Those of `files` that `attributes`, from `git check-attr -z filter`, gives to LFS.
std::vector<NewObject> lfs_files(const std::vector<NewObject>& files, std::string_view attributes);
// Those files, each with the id of the LFS object that it points to. Refuses one that is no
// pointer. `batch` may be cut short within a large file.
Result<std::vector<NewObject>> lfs_targets(const std::vector<NewObject>& files,
                                           std::string_view batch);

}  // namespace superagent::git
