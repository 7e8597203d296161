#include "superagent/adapters/git/clones.hpp"

#include <algorithm>

#include "folder.hpp"

namespace superagent::git {
namespace {

namespace fs = std::filesystem;

// Each fetch keeps its pack, which has a temporary name until it is whole.
std::uintmax_t first_pack_bytes(const fs::path& mirror) {
  std::uintmax_t bytes = 0;
  std::error_code gone;
  for (const auto& file : fs::directory_iterator{mirror / "objects/pack", gone}) {
    if (file.path().extension() == ".idx") return 0;
    if (!file.path().filename().string().starts_with("tmp_pack_")) continue;
    if (const auto size = file.file_size(gone); !gone) bytes += size;
  }
  return bytes;
}

}  // namespace

std::vector<Clone> first_clones(const fs::path& directory) {
  std::vector<Clone> clones;
  std::error_code missing;
  for (const auto& mirror : fs::directory_iterator{directory, missing}) {
    if (const auto bytes = first_pack_bytes(mirror); bytes > 0) {
      clones.push_back({repository_of(mirror), bytes});
    }
  }
  std::ranges::sort(clones, {}, &Clone::repository);
  return clones;
}

}  // namespace superagent::git
