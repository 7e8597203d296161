#pragma once

#include "superagent/adapters/devcontainer/devcontainer.hpp"

namespace superagent::machine {

// A recipe's `env` for a sandbox with an image: the image's variables, the devcontainer's on top of
// those, and then the operator's.
devcontainer::Variables variables_in_image(devcontainer::Variables of_image,
                                           const devcontainer::Plan& plan,
                                           const devcontainer::Variables& of_operator);

}  // namespace superagent::machine
