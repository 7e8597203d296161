#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "superagent/base/error.hpp"

namespace superagent::app {

// Cuts a stream into lines, holding no more than `max_bytes` of any.
class LineSplitter {
 public:
  // Gets each line without its "\n", or nothing for one that is too long.
  using Sink = std::function<void(std::optional<std::string_view>)>;

  LineSplitter(std::size_t max_bytes, Sink sink) : max_bytes_{max_bytes}, sink_{std::move(sink)} {}

  void add(std::string_view bytes);
  // Gives the last line, if it had no "\n".
  void finish();

 private:
  void end_line();

  std::size_t max_bytes_;
  Sink sink_;
  std::string line_;
  bool too_long_ = false;
};

}  // namespace superagent::app
