#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"

// Reading files from the mirror with `git cat-file`.
namespace superagent::git {

// Runs git in the mirror with these arguments and input, and goes on with its output.
using RunGit = std::function<void(Arguments, std::string, std::function<void(const std::string&)>)>;

struct Object {
  std::string id;
  std::string type;  // Empty if the name leads to nothing within its tree.
  std::size_t size = 0;
  std::string content;
};

// The replies of `cat-file --follow-symlinks`, one for each name.
std::vector<Object> objects_in(std::string_view output, bool with_content);

// A file as people save it, as UTF-8 with LF line ends and no byte order mark.
std::string plain_text(std::string_view bytes, std::size_t max_bytes);

}  // namespace superagent::git
