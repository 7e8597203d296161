#include "downloads.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace superagent::github {
namespace {

constexpr std::size_t max_kept = 8;
constexpr std::int64_t max_kept_bytes = std::int64_t{1} << 30;
constexpr Duration keep_time = 10min;
constexpr std::string_view error_mark = "##[error]";

std::unexpected<Error> disk_fault(int code) {
  return fail(ErrorKind::needs_operator,
              std::string{"The download cannot be stored: "} + std::strerror(code) + ".",
              "Check the state directory's disk.");
}

struct Writer {
  DownloadedFile file;
  std::string last;  // The mark may lie across two pieces.
  int fault = 0;

  void add(std::string_view piece) {
    if (!file.first_error) {
      const auto start = file.size - std::ssize(last);
      last += piece;
      if (const auto at = last.find(error_mark); at != last.npos)
        file.first_error = start + static_cast<std::int64_t>(at);
      last.erase(0, last.size() - std::min(last.size(), error_mark.size()));
    }
    while (fault == 0 && !piece.empty()) {
      const auto written = write(file.descriptor.number(), piece.data(), piece.size());
      if (written < 0) {
        fault = errno == EINTR ? 0 : errno;
        continue;
      }
      file.size += written;
      piece.remove_prefix(static_cast<std::size_t>(written));
    }
  }
};

}  // namespace

std::string DownloadedFile::read(std::int64_t offset, std::size_t bytes) const {
  std::string text(std::min(bytes, static_cast<std::size_t>(size)), '\0');
  const auto count = pread(descriptor.number(), text.data(), text.size(), offset);
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return text;
}

void Downloads::get(const std::string& key, const Fill& fill, Done<FilePtr> done) {
  const auto found = std::ranges::find(kept_, key, &std::pair<std::string, FilePtr>::first);
  if (found == kept_.end()) {
    return under_way_.join(key, std::move(done),
                           std::bind_front(&Downloads::download, this, key, fill));
  }
  const FilePtr file = found->second;
  kept_.erase(found);
  keep(key, file);
  done(file);
}

void Downloads::download(const std::string& key, const Fill& fill, const Done<FilePtr>& done) {
  std::string name =
      (directory_.empty() ? std::filesystem::temp_directory_path().string() : directory_) +
      "/download-XXXXXX";
  const auto writer = std::make_shared<Writer>();
  const int number = mkostemp(name.data(), O_CLOEXEC);
  if (number < 0) return done(disk_fault(errno));
  writer->file.descriptor = os::Descriptor{number};
  unlink(name.c_str());
  fill([writer](std::string_view piece) { writer->add(piece); }, then(done, [=, this] {
         if (writer->fault != 0) return done(disk_fault(writer->fault));
         const FilePtr file{writer, &writer->file};
         keep(key, file);
         done(file);
       }));
}

void Downloads::keep(const std::string& key, const FilePtr& file) {
  std::int64_t bytes = file->size;
  for (const auto& [_, other] : kept_) bytes += other->size;
  while (!kept_.empty() && (kept_.size() == max_kept || bytes > max_kept_bytes)) {
    bytes -= kept_.front().second->size;
    kept_.pop_front();
  }
  kept_.emplace_back(key, file);
  expiry_.start(keep_time, [this] { kept_.clear(); });
}

}  // namespace superagent::github
