#pragma once

#include <filesystem>

#include "superagent/app/wiring/adapters.hpp"

namespace superagent::app {

// Also what is read-only in it, as far as possible.
void remove_tree(const std::filesystem::path& folder);

// Removed, with all in it, when this ends.
class ScratchDirectory {
 public:
  explicit ScratchDirectory(const std::filesystem::path& parent);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// The real adapters in a folder of their own, which is safe beside a running daemon. It lies in the
// state directory, which must exist. Ctrl-C ends the wait in progress and sets `interrupted`.
struct Trial {
  explicit Trial(const Config& config);

  // Mirrors the repository, saying so while it does.
  Result<Checkout> checkout(const std::string& repository);
  // The same without a word.
  Result<Checkout> fetch(CheckoutRequest request);

  ScratchDirectory directory;
  os::Loop loop;
  machine::Options options;
  Adapters adapters;
  bool interrupted = false;

 private:
  const Config& config_;
};

}  // namespace superagent::app
