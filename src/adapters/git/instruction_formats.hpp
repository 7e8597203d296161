#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Where Codex, Claude Code, Copilot and Cursor look for instructions, and how they read them.
namespace superagent::git {

// For git. They match every path that `read_rule` takes.
std::vector<std::string> instruction_pathspecs();

// When a file's text is wanted.
struct Rule {
  std::vector<std::string> globs;  // From the repository's root. With none, it always is.
  std::string occasion;            // If set, it is to be read only in this case.
};

// None for a file that is only for people to call up, or only for a reviewer.
std::optional<Rule> read_rule(const std::string& path, std::string_view text);

// `text` without its front matter.
std::string_view body_of(std::string_view text);

struct Imports {
  std::vector<std::string> paths;  // From the repository's root, and within it.
  bool is_all = false;             // The file says nothing else.
};

// The words "@PATH" outside code. Many are no file, but a person or a package.
Imports imports_of(const std::string& path, std::string_view body);

}  // namespace superagent::git
