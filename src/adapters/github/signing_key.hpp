#pragma once

#include "services.hpp"

namespace superagent::github {

// For `doctor`: whether GitHub would verify what `signing_key` signs. Only after signing in.
void check_signing_key(Services& services, const Done<std::string>& done);

}  // namespace superagent::github
