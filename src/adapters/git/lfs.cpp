#include "lfs.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <memory>

#include "folder.hpp"
#include "rules.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_pointer_bytes = 1024;

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), hash.data());
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

}  // namespace

std::string lfs_id(std::string_view text) {
  constexpr std::string_view key = "\noid sha256:";
  if (text.size() >= max_pointer_bytes || !text.contains(key) ||
      !text.starts_with("version https://git-lfs.github.com/spec/")) {
    return {};
  }
  text.remove_prefix(text.find(key) + key.size());
  return text.find_first_not_of("0123456789abcdef") == 64 ? std::string{text.substr(0, 64)} : "";
}

fs::path lfs_path(const std::string& id) {
  return fs::path{"lfs/objects"} / id.substr(0, 2) / id.substr(2, 2) / id;
}

Result<std::map<std::string, std::string>> read_lfs_objects(const std::string& tar) {
  std::map<std::string, std::string> objects;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(),
                                                                      archive_read_free};
  archive_read_support_format_tar(reader.get());
  if (tar.empty() || archive_read_open_filename(reader.get(), tar.c_str(), 1 << 16) != ARCHIVE_OK)
    return objects;
  std::uintmax_t room = max_total_mib << 20;
  std::size_t count = 0;
  archive_entry* entry = nullptr;
  while (archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    const auto size = static_cast<std::uintmax_t>(archive_entry_size(entry));
    if (size > room || ++count > max_files) {
      return refuse(fmt::format("One publish may add {} LFS files, with {} MiB in all.", max_files,
                                max_total_mib),
                    "Publish them in several steps, or say in your report how to make them.");
    }
    room -= size;
    std::string content(size, '\0');
    archive_read_data(reader.get(), content.data(), content.size());
    const auto id = sha256(content);
    objects[id] = std::move(content);
  }
  return objects;
}

fs::path lfs_store_of(const fs::path& mirror) {
  auto store = private_folder(mirror) / "lfs";
  for (const auto& folder : {mirror / "lfs", mirror / "lfs/objects", store}) make_folder(folder);
  if (!fs::is_symlink(store / "objects")) {
    fs::create_symlink((mirror / "lfs/objects").lexically_relative(store), store / "objects");
  }
  return store;
}

bool names_another_server(std::string_view config, const Remote& remote) {
  const auto own = remote.url.substr(0, remote.url.rfind(".git"));
  return std::ranges::any_of(split(config, '\0'), [&](const std::string& entry) {
    const auto key = entry.substr(0, entry.find('\n'));
    return key.ends_with("url") && !entry.ends_with("\n" + own + ".git/info/lfs") &&
           !entry.ends_with("\n" + own + "/info/lfs");
  });
}

}  // namespace superagent::git
