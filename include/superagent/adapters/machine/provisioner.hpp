#pragma once

#include <memory>
#include <string>

#include "superagent/os/process.hpp"

namespace superagent::machine {

struct InstanceWish {
  std::string purpose;  // For people: "tk7", "tk7-test". Letters, digits and dashes.
  std::string image;    // If empty, the provisioner's own.
  // How long it waits for room or for its image, before it fails with the reason.
  enum class Patience : std::uint8_t {
    brief,
    while_its_kind_runs,
    full
  } patience = Patience::brief;
};

// Makes machines on demand, each for one workspace, as wire/instance.hpp describes them.
class Provisioner {
 public:
  // An instance is given back when this goes, at whatever stage, and `ready` is then not called.
  using Lease = std::shared_ptr<void>;

  virtual ~Provisioner() = default;

  // `ready` gets the command that is its link. Its error gives the provider's own reason.
  virtual Lease acquire(const InstanceWish& wish, Done<os::Command> ready) = 0;
  // Once none is on its way back.
  virtual void when_settled(std::function<void()> then) = 0;
};

// `owner` is the same for each run of one daemon, whose provisioner removes what an earlier left.
using MakeProvisioner = std::function<std::unique_ptr<Provisioner>(
    os::Loop& loop, const std::string& owner, Duration start_timeout)>;

}  // namespace superagent::machine
