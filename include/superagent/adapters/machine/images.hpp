#pragma once

#include "superagent/base/error.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent::machine {

bool uses_images(const Recipe& recipe);

// Fails, naming them, unless the programs are there that get an image, or also those that build
// one.
Result<> check_image_programs(bool builds);

}  // namespace superagent::machine
