#pragma once

#include <string>
#include <string_view>

namespace superagent {

// `path` is relative to a repository's root. In a glob `**` stands for any number of folders, and
// one that matches a folder matches all that is in it.
bool glob_matches(std::string_view glob, std::string_view path);
// Of one that a person or a model typed: "./src/" is "src/", and "*.py" is for any folder.
std::string clean_glob(std::string_view typed);

}  // namespace superagent
