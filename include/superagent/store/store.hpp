#pragma once

#include <filesystem>
#include <memory>

#include "superagent/base/error.hpp"

namespace superagent {

class Store {
 public:
  // Creates or migrates the file. One from a newer version is refused untouched.
  // The caller holds the state directory's lock.
  static Result<std::unique_ptr<Store>> open(const std::filesystem::path& file);
  // Works beside a running daemon. A missing file reads as an empty store.
  static Result<std::unique_ptr<Store>> open_read_only(const std::filesystem::path& file);
  ~Store();

  // A consistent copy, also while the daemon runs.
  Result<> backup(const std::filesystem::path& file);
};

}  // namespace superagent
