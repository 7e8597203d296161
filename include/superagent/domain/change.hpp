#pragma once

#include <string>
#include <vector>

#include "superagent/base/time.hpp"

namespace superagent {

struct FileDiff {
  std::string path;   // The new one, if it was renamed.
  std::string patch;  // From its "diff --git" line on.
};

// What a pull request from a commit would show.
struct Change {
  std::string base;  // The commit at which it left its base branch. Empty if they share none.
  std::vector<FileDiff> files;
  bool is_revert = false;  // It undoes the one commit that its message names, and does no more.
  std::vector<std::string> owners;  // Of its files, by the base's CODEOWNERS: logins, "org/team".
};

struct CommitMessage {
  Time at{};
  std::string text;
};

// From the output of `git diff --name-only -z` and of `git diff`.
std::vector<FileDiff> files_in(const std::string& names, std::string_view patch);

bool is_document(const FileDiff& file);
bool changes_only_documents(const Change& change);

}  // namespace superagent
