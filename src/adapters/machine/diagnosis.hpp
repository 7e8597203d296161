#pragma once

#include <string_view>

#include "superagent/base/error.hpp"

namespace superagent::machine {

// Whether this kernel lets only programs with an AppArmor profile use user namespaces.
bool apparmor_restricts_namespaces();

// Why a sandbox did not start, from what the hand and bubblewrap printed.
Error explain_failed_start(std::string_view errors, bool apparmor_restricts);

}  // namespace superagent::machine
