#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "superagent/base/async.hpp"
#include "superagent/os/descriptor.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::github {

// It has no name, so it is gone with its last owner, or with the daemon.
struct DownloadedFile {
  os::Descriptor descriptor;
  std::int64_t size = 0;
  std::optional<std::int64_t> first_error;  // Where a runner first reports one, in a job's log.

  // Fewer at its end.
  std::string read(std::int64_t offset, std::size_t bytes) const;
};
using FilePtr = std::shared_ptr<const DownloadedFile>;

// Keeps the last few logs, diffs and attachments on disk for a while, so that reading on in one
// takes neither memory nor another download.
class Downloads {
 public:
  using Take = std::function<void(std::string_view piece)>;
  using Fill = std::function<void(const Take& take, const Done<>& done)>;

  Downloads(os::Loop& loop, std::string directory)
      : directory_{std::move(directory)}, expiry_{loop} {}

  // What `key` names must never change. May call `done` at once.
  void get(const std::string& key, const Fill& fill, Done<FilePtr> done);

 private:
  void download(const std::string& key, const Fill& fill, const Done<FilePtr>& done);
  void keep(const std::string& key, const FilePtr& file);

  std::string directory_;
  std::deque<std::pair<std::string, FilePtr>> kept_;  // The latest used comes last.
  SharedCalls<FilePtr> under_way_;
  os::Timer expiry_;
};

}  // namespace superagent::github
