#pragma once

#include "superagent/os/process.hpp"

namespace superagent::os {

// A Child that holds something elsewhere, as srun holds a place in a cluster. When it is dropped it
// gets SIGTERM and `grace` to let go, which the loop's destruction waits for. The rest of its group
// only ever gets SIGTERM, since one of them may be there to clean up after it.
Result<std::unique_ptr<Child>> start_launcher(Loop& loop, const Command& command, Duration grace,
                                              std::function<void(Exit)> ended);

}  // namespace superagent::os
