#pragma once

#include <string>
#include <vector>

namespace superagent::hand {

// A host path that bubblewrap is to show inside.
struct Bind {
  std::string source;
  std::string target;
  bool writable = false;
};

// Started by root, bubblewrap's inner user would still be the host's root. So this gives the
// writable sources to a user without an account, moves all sources to where that user can reach
// them, and becomes that user. It does nothing for anyone but root.
void leave_root(std::vector<Bind>& binds);

}  // namespace superagent::hand
