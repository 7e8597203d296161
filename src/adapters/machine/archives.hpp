#pragma once

#include "storage.hpp"

namespace superagent::machine {

// What the daemon's disk knows of a ticket's work besides its workspace, on whichever machine that
// is. A built workspace is always newer than its archive. Another owner's files count as absent.
class Archives {
 public:
  // In an archive's folder.
  static constexpr const char* tarball_name = "work.tar.gz";
  static constexpr const char* diff_name = "work.diff";
  static constexpr const char* commits_name = "commits";

  explicit Archives(Storage& storage) : storage_{storage} {}

  std::filesystem::path folder(const Workspace& workspace) const;
  std::optional<KeptWork> find(const Workspace& workspace) const;
  // Makes the folder `draft` the workspace's archive, durably and in one step.
  void store(const Workspace& workspace, const std::filesystem::path& draft, const KeptWork& kept,
             Done<> done);
  void discard(const Workspace& workspace);

  // A workspace is in use from its opening until the daemon deletes it. If it is missing in
  // between, it is lost.
  bool is_in_use(const Workspace& workspace) const;
  void set_in_use(const Workspace& workspace, bool in_use);
  void record_loss(const Workspace& workspace);
  // True once for each loss.
  bool take_loss(const Workspace& workspace);

 private:
  std::filesystem::path use_file(const Workspace& workspace) const;
  std::filesystem::path loss_file(const Workspace& workspace) const;

  Storage& storage_;
};

}  // namespace superagent::machine
