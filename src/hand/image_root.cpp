#include "image_root.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "system.hpp"

namespace superagent::hand {
namespace {

namespace fs = std::filesystem;

// The folders to rebuild, each with the entries to leave out. The root is "".
using Rebuilt = std::map<std::string, std::set<std::string>>;

void make_room(const std::string& image, const MountPoint& point, Rebuilt& rebuilt) {
  std::string parent;
  for (const auto& name : fs::path{point.path}.relative_path()) {
    const auto path = parent + "/" + name.string();
    const bool is_last = path == point.path;
    std::error_code missing;
    const auto type = fs::symlink_status(image + path, missing).type();
    const auto wanted =
        is_last && !point.is_folder ? fs::file_type::regular : fs::file_type::directory;
    if (type != wanted || (is_last && parent.empty())) {
      rebuilt[parent].insert(name);
      return;
    }
    parent = path;
  }
}

}  // namespace

ImageRoot show_image(const std::string& folder, const std::vector<MountPoint>& points) {
  Rebuilt rebuilt{{"", {}}};
  for (const auto& point : points) {
    const auto covers = [&](const MountPoint& other) {
      return point.path.starts_with(other.path + "/");
    };
    if (std::ranges::none_of(points, covers)) make_room(folder, point, rebuilt);
  }
  ImageRoot root;
  auto& words = root.before_mounts;
  for (const auto& [parent, left_out] : rebuilt) {
    if (!parent.empty()) {
      words.insert(words.end(), {"--size", "1048576", "--tmpfs", parent});
      root.after_mounts.insert(root.after_mounts.end(), {"--remount-ro", parent});
    }
    std::error_code error;
    for (const auto& entry : fs::directory_iterator{folder + parent, error}) {
      const std::string name = entry.path().filename();
      const auto inside = parent + "/" + name;
      if (left_out.contains(name) || rebuilt.contains(inside)) continue;
      if (entry.is_symlink()) {
        words.insert(words.end(), {"--symlink", fs::read_symlink(entry), inside});
      } else {
        words.insert(words.end(), {"--ro-bind", entry.path(), inside});
      }
    }
    if (error) die("cannot read " + parent + "/ of the image: " + error.message());
  }
  return root;
}

}  // namespace superagent::hand
