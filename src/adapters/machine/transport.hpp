#pragma once

#include "diagnosis.hpp"
#include "superagent/adapters/machine/machine.hpp"
#include "superagent/os/process.hpp"

namespace superagent::machine {

// A cluster's launcher needs a moment to withdraw its job.
inline constexpr Duration time_to_withdraw = 2s;

// How to start a hand and connect to it: as a child, or through ssh, srun or another hand.
struct Transport {
  using Ended = std::function<void(os::Exit)>;

  std::function<Result<std::unique_ptr<os::Child>>(Ended)> launch;
  std::function<Error(const FailedStart&)> explain;
  Duration start_timeout = 60s;
  Duration silence_timeout{};  // Zero if no network lies between.
};

Transport local_transport(os::Loop& loop, const Options& options);
// Through the launcher of `machine`, which `options` has.
Transport remote_transport(os::Loop& loop, const Options& options, const std::string& machine);

// Through the link of an instance of `machine`.
Transport instance_transport(os::Loop& loop, const Options& options, const std::string& machine,
                             const os::Command& link);

// With nothing of our environment but `variables`.
os::Command bare_command(std::vector<std::string> arguments,
                         std::initializer_list<const char*> variables = {"PATH"});

}  // namespace superagent::machine
