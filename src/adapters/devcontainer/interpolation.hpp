#pragma once

#include "reading.hpp"

namespace superagent::devcontainer {

// The NAME=value lines of an .env file.
Variables variables_in(std::string_view text);

// Replaces Compose's $NAME, ${NAME:-default} and the like in each string, from `known` alone.
void interpolate(Reading& reading, Json& document, const Variables& known);

}  // namespace superagent::devcontainer
