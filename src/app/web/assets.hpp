#pragma once

#include <span>
#include <string_view>

namespace superagent::app::web {

struct Asset {
  std::string_view name;  // As below ui/; the libraries are in lib/.
  std::string_view version;
  std::string_view content;
};

// In the program's own read-only data. See assets.cmake.
extern const std::span<const Asset> assets;

}  // namespace superagent::app::web
