#include "superagent/domain/change.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

namespace superagent {
namespace {

// Not every .txt, since CMake and pip read theirs.
constexpr std::array documents{"*.md",    "*.markdown", "*.rst",     "*.adoc",
                               "README",  "NEWS",       "CHANGELOG", "CHANGES",
                               "AUTHORS", "README.txt", "LICENSE",   "LICENSE.txt"};

}  // namespace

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
