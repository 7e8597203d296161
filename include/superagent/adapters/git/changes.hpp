#pragma once

#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/os/loop.hpp"

// What a published commit changes, read from a mirror.
namespace superagent::git {

struct Published {
  std::string mirror;
  std::string commit;
  std::string base_branch;
  std::string start;  // The base branch's tip when the work began.
};

struct ChangedFile {
  std::string path;
  std::string old_path;  // If it was renamed.
  bool binary = false;
  std::int64_t added = 0;
  std::int64_t removed = 0;
};

struct ChangedFiles {
  std::vector<ChangedFile> files;
  bool whole = true;  // If not, the list was too long to read to its end.
};

struct Patch {
  std::string text;
  bool whole = true;
};

// Both compare as a pull request does: with the commit at which the work left its base branch.
void changed_files(os::Loop& loop, const Published& published, Done<ChangedFiles> done);
void patch_of(os::Loop& loop, const Published& published, const ChangedFile& file,
              std::size_t max_bytes, Done<Patch> done);

}  // namespace superagent::git
