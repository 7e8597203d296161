#include "file_changes.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <ranges>
#include <tuple>
#include <utility>

#include "superagent/wire/messages.hpp"

namespace superagent::hand {
namespace {

namespace fs = std::filesystem;

Outcome<std::string> expanded(std::string path) {
  if (path.empty() || path.size() >= PATH_MAX || path.contains('\0')) {
    return std::unexpected{"The path is empty, too long or holds a NUL"};
  }
  const char* home = std::getenv("HOME");
  if (path.starts_with("~/")) path.replace(0, 1, home ? home : wire::home_path);
  return path;
}

enum class Link { followed, kept };

// One name for a file, however it is reached.
Outcome<std::string> resolved(const std::string& path, Link link) {
  const auto given = expanded(path);
  if (!given) return given;
  std::error_code error;
  const auto full = fs::absolute(*given, error);
  const auto result = link == Link::followed
                          ? fs::weakly_canonical(full, error)
                          : fs::weakly_canonical(full.parent_path(), error) / full.filename();
  if (error) return std::unexpected{"Cannot find " + path + ": " + error.message()};
  return result.string();
}

std::optional<mode_t> mode_of(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) < 0) return {};
  return status.st_mode;
}

// Steps on the disk, which are undone unless they are kept.
class Transaction {
 public:
  ~Transaction() {
    for (const auto& undo : std::views::reverse(undo_)) undo();
  }

  // A new file in the folder of `path`, which is made if need be.
  std::optional<std::string> write_beside(const fs::path& path, std::string_view content,
                                          mode_t mode) {
    fs::path folder;
    for (const auto& part : path.parent_path()) {
      folder /= part;
      if (::mkdir(folder.c_str(), 0755) == 0) undo_.push_back([=] { ::rmdir(folder.c_str()); });
    }
    std::string name = folder / ".superagent-XXXXXX";
    const Descriptor file{::mkstemp(name.data())};
    if (!file) return {};
    undo_.push_back([name] { ::unlink(name.c_str()); });
    if (!write_all(file.get(), content) || ::fchmod(file.get(), mode) < 0) return {};
    return name;
  }

  bool rename(const std::string& from, const std::string& to) {
    if (::rename(from.c_str(), to.c_str()) < 0) return false;
    undo_.push_back([=] { ::rename(to.c_str(), from.c_str()); });
    return true;
  }

  bool remove(const std::string& path) {
    const auto aside = write_beside(path, "", 0600);
    if (!aside || !rename(path, *aside)) return false;
    removed_.push_back(*aside);
    return true;
  }

  void keep() {
    undo_.clear();
    for (const std::string& path : removed_) ::unlink(path.c_str());
  }

 private:
  std::vector<std::function<void()>> undo_;
  std::vector<std::string> removed_;
};

}  // namespace

Outcome<OpenFile> open_regular(const std::string& path) {
  const auto given = expanded(path);
  if (!given) return std::unexpected{given.error()};
  Descriptor file{::open(given->c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) < 0) {
    return std::unexpected{with_errno("Cannot read " + path)};
  }
  if (!S_ISREG(status.st_mode)) {
    return std::unexpected{path +
                           (S_ISDIR(status.st_mode) ? " is a folder" : " is not a regular file")};
  }
  return OpenFile{std::move(file), status.st_size, status.st_mode & 07777};
}

Outcome<FileChanges::File*> FileChanges::open(const std::string& path) {
  // A link that has been removed no longer leads anywhere.
  auto full = resolved(path, Link::kept);
  if (full && !files_.contains(*full)) full = resolved(path, Link::followed);
  if (!full) return std::unexpected{full.error()};
  if (files_.contains(*full)) return &files_[*full];

  File file{.name = path};
  if (const auto mode = mode_of(*full)) {
    if (S_ISLNK(*mode)) return std::unexpected{path + " is a link that leads nowhere"};
    const auto source = open_regular(path);
    if (!source) return std::unexpected{source.error()};
    if (std::cmp_greater(source->size, max_file_bytes)) {
      return std::unexpected{path + " is larger than 32 MB; change it with a command"};
    }
    file.content = read_all(source->descriptor.get());
    if (!file.content) return std::unexpected{with_errno("Cannot read " + path)};
    file.existed = true;
    file.mode = source->mode;
    file.original = *file.content;
  }
  return &(files_[*full] = std::move(file));
}

Outcome<FileChanges::File*> FileChanges::existing(const std::string& path) {
  const auto file = open(path);
  if (file && !(*file)->content) return std::unexpected{"There is no file " + path};
  return file;
}

Outcome<> FileChanges::remove(const std::string& path) {
  const auto full = resolved(path, Link::kept);
  if (!full) return std::unexpected{full.error()};
  const auto known = files_.find(*full);
  const auto mode = mode_of(*full);
  if (known == files_.end() ? !mode : !known->second.content) {
    return std::unexpected{"There is no file " + path};
  }
  if (mode && S_ISDIR(*mode)) return std::unexpected{path + " is a folder"};
  // Models rewrite a file by deleting and adding it, and it should stay the kind of file it was.
  if (mode && S_ISREG(*mode)) std::ignore = open(path);
  files_.try_emplace(*full, File{.name = path, .existed = true}).first->second.content.reset();
  return {};
}

Outcome<> FileChanges::move(const std::string& from, const std::string& to) {
  if (resolved(from, Link::kept) != resolved(from, Link::followed)) {
    return std::unexpected{from + " is a link; move it with a command"};
  }
  const auto source = existing(from);
  const auto target = source ? open(to) : source;
  if (!target) return std::unexpected{target.error()};
  if (*source == *target) return {};
  if ((*target)->content) return std::unexpected{to + " exists; delete it first"};
  (*target)->mode = (*source)->mode;
  (*target)->original = (*source)->original;
  (*target)->content = std::exchange((*source)->content, std::nullopt);
  return {};
}

// All new content is on the disk before any file is touched, in case the disk is full.
Outcome<> FileChanges::commit() const {
  const auto failure = [](const File& file) {
    return std::unexpected{with_errno("Nothing was changed. Cannot write " + file.name)};
  };
  Transaction transaction;
  std::map<std::string, std::string> written;
  for (const auto& [path, file] : files_) {
    if (!file.content) continue;
    const auto name = transaction.write_beside(path, *file.content, file.mode);
    if (!name) return failure(file);
    written[path] = *name;
  }
  for (const auto& [path, file] : files_) {
    // Nothing can fail after the last file, so it is replaced in one step.
    const bool is_replaced = file.content && path == files_.rbegin()->first;
    if (file.existed && !is_replaced && !transaction.remove(path)) return failure(file);
    if (file.content && !transaction.rename(written[path], path)) return failure(file);
  }
  transaction.keep();
  return {};
}

}  // namespace superagent::hand
