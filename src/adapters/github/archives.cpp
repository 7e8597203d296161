#include "archives.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr int max_entries = 2000;
constexpr std::size_t max_member_bytes = std::size_t{8} << 20;
// Passing over a file of a gzipped archive means unpacking it, on the loop.
constexpr std::int64_t max_unpacked_bytes = std::int64_t{64} << 20;

class Archive {
 public:
  explicit Archive(const DownloadedFile& file) {
    archive_read_support_format_zip_seekable(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_filter_gzip(handle_.get());
    lseek(file.descriptor.number(), 0, SEEK_SET);
    is_open_ = archive_read_open_fd(handle_.get(), file.descriptor.number(), 65'536) == ARCHIVE_OK;
  }

  // Moves to the next entry.
  bool next() {
    const bool is_packed = archive_filter_count(handle_.get()) > 1;
    is_cut_ = ++count_ > max_entries ||
              (entry_ && is_packed &&
               size() > max_unpacked_bytes - archive_filter_bytes(handle_.get(), 0));
    if (!is_open_ || is_cut_) return false;
    const int status = archive_read_next_header(handle_.get(), &entry_);
    is_cut_ = status < ARCHIVE_WARN;
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
  }

  bool is_cut() const { return is_cut_; }
  bool is_file() const { return archive_entry_filetype(entry_) == AE_IFREG; }
  std::int64_t size() const { return archive_entry_size(entry_); }
  std::string path() const {
    const char* name = archive_entry_pathname(entry_);
    return name ? first_words(name, 300) : "?";
  }

  std::string content() const {
    std::string bytes(std::min(max_member_bytes, static_cast<std::size_t>(size())), '\0');
    const auto count = archive_read_data(handle_.get(), bytes.data(), bytes.size());
    bytes.resize(static_cast<std::size_t>(std::max<la_ssize_t>(count, 0)));
    if (std::ssize(bytes) < size()) bytes += "\n[The rest of the file is not read.]";
    return bytes;
  }

 private:
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(),
                                                                 archive_read_free};
  archive_entry* entry_ = nullptr;
  bool is_open_ = false;
  bool is_cut_ = false;
  int count_ = 0;
};

}  // namespace

std::optional<std::string> list_archive(const DownloadedFile& file) {
  Archive archive{file};
  std::string list;
  while (archive.next()) {
    if (archive.is_file()) list += fmt::format("{} ({} bytes)\n", archive.path(), archive.size());
  }
  if (list.empty()) return std::nullopt;
  return archive.is_cut() ? list + "[The rest of the archive is not read.]" : list;
}

std::optional<std::string> read_from_archive(const DownloadedFile& file, const std::string& path) {
  Archive archive{file};
  while (archive.next()) {
    if (archive.is_file() && archive.path() == path) return archive.content();
  }
  return std::nullopt;
}

}  // namespace superagent::github
