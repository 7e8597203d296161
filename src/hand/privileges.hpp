#pragma once

#include <string>
#include <vector>

namespace superagent::hand {

// A host path that bubblewrap is to show inside.
struct Bind {
  std::string source;
  std::string target;
  bool writable = false;
  int descriptor = -1;  // In place of `source`, where a job could change what a path leads to.
};

// Started by root, bubblewrap's inner user would still be the host's root. So this moves all
// sources to where another user can reach them, and becomes that user: the owner of `shared_folder`
// if that is not root, else one without an account, who gets the writable sources unless they are
// shared. It does nothing for anyone but root.
void leave_root(std::vector<Bind>& binds, const std::string& shared_folder);

}  // namespace superagent::hand
