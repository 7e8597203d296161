#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "superagent/base/error.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent::machine {

bool uses_images(const Recipe& recipe);

// The host and port in an image's name if they are on loopback, which is spoken to without TLS.
std::optional<std::string> loopback_registry(std::string_view image);

// Fails, naming them, unless the programs are there that get an image, or also those that build
// one.
Result<> check_image_programs(bool builds);

}  // namespace superagent::machine
