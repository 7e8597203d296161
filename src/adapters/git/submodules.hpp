#pragma once

#include <optional>
#include <string>
#include <vector>

#include "superagent/adapters/git/mirrors.hpp"

// What a commit says about its submodules, and where the daemon may fetch them.
namespace superagent::git {

struct Submodule {
  std::string name;
  std::string path;
  std::string address;
  std::string commit;
};

// `config` is a .gitmodules as `git config -z --list` prints it, and `tree` comes from `git ls-tree
// -r -z`. Leaves out those with `update = none`.
std::vector<Submodule> parse_submodules(std::string_view config, std::string_view tree);

// An address is the repository's word, so it is never used as it stands. On a forge it can only
// name another repository there, and a local repository gives only its own clone of the submodule.
// Gives nothing for a web address elsewhere, which is the sandbox's to fetch. Gives no token.
Result<std::optional<Remote>> locate(const Remote& parent, const Submodule& submodule);

}  // namespace superagent::git
