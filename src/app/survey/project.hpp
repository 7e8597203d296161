#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "superagent/base/json_fwd.hpp"

namespace superagent::survey {

using Words = std::vector<std::string>;

// With LF line ends and no byte-order mark. Empty if it is missing, not a plain file, or huge.
std::string read_text(const std::filesystem::path& file);
// Null if it is missing or not TOML.
Json read_toml(const std::filesystem::path& file);
// Null if it is missing or not YAML. Every scalar is a string, so that 3.10 stays as it is.
Json read_yaml(const std::filesystem::path& file);
// Sorted. Empty if the folder is missing.
Words names_in(const std::filesystem::path& folder);

// The first group of each match of `pattern`, which is tried on each line and ignores case.
Words find_all(std::string_view text, const char* pattern);
std::string find_first(std::string_view text, const char* pattern);

// A folder of the repository that has a manifest.
struct Project {
  std::filesystem::path checkout;
  std::string folder;  // Empty for the root.

  std::filesystem::path path(const std::string& name) const { return checkout / folder / name; }
  bool has(const std::string& name) const;
  std::string read(const std::string& name) const { return read_text(path(name)); }
};

// It has no files.
inline const Project no_project{"/dev/null", ""};

}  // namespace superagent::survey
