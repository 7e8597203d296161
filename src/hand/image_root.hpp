#pragma once

#include <string>
#include <vector>

namespace superagent::hand {

struct MountPoint {
  std::string path;
  bool is_folder = true;
};

// Words for bubblewrap.
struct ImageRoot {
  std::vector<std::string> before_mounts;
  std::vector<std::string> after_mounts;
};

// Shows the image in `folder` as the root, read-only, with room for `points`. It needs no overlay:
// a folder that lacks a mount point becomes a tmpfs into which its entries are bound. A link on the
// way to a mount point is left out, so bubblewrap follows none of the image's.
ImageRoot show_image(const std::string& folder, const std::vector<MountPoint>& points);

}  // namespace superagent::hand
