#include "system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstring>

namespace superagent::hand {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void die(const std::string& cause) {
  write_all(STDERR_FILENO, "superagent-hand: " + cause + "\n");
  ::_exit(1);
}

std::string with_errno(const std::string& what) { return what + ": " + std::strerror(errno); }

int require(int result, const std::string& what) {
  if (result < 0) die(with_errno("cannot " + what));
  return result;
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
      continue;
    }
    if (!would_block()) return false;
    pollfd writable{descriptor, POLLOUT, 0};
    ::poll(&writable, 1, -1);
  }
  return true;
}

std::optional<std::string> read_all(int descriptor) {
  std::string content;
  char chunk[16384];
  while (true) {
    const auto count = ::read(descriptor, chunk, sizeof chunk);
    if (count < 0) return std::nullopt;
    if (count == 0) return content;
    content.append(chunk, count);
  }
}

std::string read_path(const std::string& path) {
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  // A job may lower our limits until /proc cannot be read. Going on would leave it unmonitored.
  if (!file && errno == EMFILE) die(with_errno("cannot open " + path));
  return read_all(file.get()).value_or("");
}

std::string link_target(const std::string& path) {
  char target[PATH_MAX];
  const auto size = ::readlink(path.c_str(), target, sizeof target);
  return size < 0 ? std::string{} : std::string(target, size);
}

Descriptor memory_file(std::string_view content) {
  Descriptor file{::memfd_create("input", 0)};
  if (!write_all(file.get(), content) || ::lseek(file.get(), 0, SEEK_SET) < 0) return {};
  return file;
}

void make_parents(const std::string& path, unsigned mode) {
  for (auto slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1)) {
    ::mkdir(path.substr(0, slash).c_str(), mode);
  }
}

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

void execute(const std::vector<std::string>& words) {
  ::execvp(words[0].c_str(), pointers_to(words).data());
  die(with_errno("cannot run " + words[0]));
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace superagent::hand
