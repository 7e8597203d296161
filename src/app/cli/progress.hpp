#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "superagent/base/time.hpp"

namespace superagent::app {

// "acme/widgets: 12.3 MB so far"
std::string describe_clone(const std::string& repository, std::uintmax_t bytes);

// Tells a person who waits how a first clone is going, on standard error. On a terminal that is one
// line, which is rewritten and at last erased; elsewhere it is a line now and then.
class CloneProgress {
 public:
  // `directory` is the one that has the mirrors' folder.
  explicit CloneProgress(const std::filesystem::path& directory)
      : mirrors_{directory / "mirrors"} {}
  CloneProgress(const CloneProgress&) = delete;
  ~CloneProgress() { erase(); }

  void update();
  // Before anything else is printed.
  void erase();

 private:
  std::filesystem::path mirrors_;
  std::string shown_;
  std::optional<Time> printed_at_;
};

}  // namespace superagent::app
