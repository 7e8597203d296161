#include "superagent/domain/change.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

// Not every .txt, since CMake and pip read theirs.
constexpr std::array documents{"*.md",    "*.markdown", "*.rst",     "*.adoc",
                               "README",  "NEWS",       "CHANGELOG", "CHANGES",
                               "AUTHORS", "README.txt", "LICENSE",   "LICENSE.txt"};

}  // namespace

// A file that changes its type has two sections with one heading.
std::vector<FileDiff> files_in(const std::string& names, std::string_view patch) {
  std::vector<FileDiff> files;
  for (const std::string& path : split(names, '\0')) {
    FileDiff file{valid_utf8(path)};
    const std::string heading{patch.substr(0, patch.find('\n') + 1)};
    while (!patch.empty() && patch.starts_with(heading)) {
      const auto end = std::min(patch.find("\ndiff --git "), patch.size() - 1) + 1;
      file.patch += valid_utf8(patch.substr(0, end));
      patch.remove_prefix(end);
    }
    files.push_back(std::move(file));
  }
  return files;
}

bool is_document(const FileDiff& file) {
  const std::string name = file.path.substr(file.path.rfind('/') + 1);
  return std::ranges::any_of(documents, [&](const char* pattern) {
    return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0;
  });
}

bool changes_only_documents(const Change& change) {
  return std::ranges::all_of(change.files, is_document);
}

}  // namespace superagent
