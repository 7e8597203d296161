// Turns a failed start of a hand into an error with a remedy.
#pragma once

#include <optional>
#include <string_view>

#include "superagent/base/error.hpp"

namespace superagent::machine {

// Whether this kernel lets only programs with an AppArmor profile use user namespaces.
bool apparmor_restricts_namespaces();

// Why a sandbox did not start, from what the hand and bubblewrap printed.
Error explain_failed_start(std::string_view errors, bool apparmor_restricts);

// Why a hand did not get ready.
struct FailedStart {
  std::string text;  // Its standard error, or why we ended it.
  std::optional<int> exit_code;
  bool rejected = false;  // It is of another version, or sent nonsense.
};

// For a hand on another machine: `offline`, unless only a person can mend it.
Error explain_failed_launch(const std::string& machine, const FailedStart& failure);
Error explain_failed_instance(const std::string& machine, const FailedStart& failure);

}  // namespace superagent::machine
