#pragma once

#include "reading.hpp"

namespace superagent::devcontainer {

// The image, variables and containers of the Compose files that `settings` names from `folder`.
Plan read_compose(Reading& reading, const std::string& folder, const Json& settings);

}  // namespace superagent::devcontainer
