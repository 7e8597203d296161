#pragma once

#include <sys/types.h>

#include <array>

#include "superagent/os/process.hpp"

namespace superagent::os {

struct Spawned {
  pid_t id;
  int pidfd;  // Readable once the child has ended.
};

// Starts `command` with `standard` as its descriptors 0, 1 and 2. The caller reaps it.
Result<Spawned> spawn(const Command& command, std::array<int, 3> standard);

std::unexpected<Error> cannot_start(const Command& command, const std::string& cause,
                                    std::string remedy = {});

}  // namespace superagent::os
