#pragma once

#include "privileges.hpp"

namespace superagent::hand {

// Git runs what a .git holds, in hooks and settings, for whoever uses it next. So this adds a
// read-only bind for each .git and bare repository in `folder`, and a writable one for each folder
// on the way there, which keeps a job from moving the whole aside.
void guard_repositories(Bind folder, std::vector<Bind>& binds);

}  // namespace superagent::hand
