// Small wrappers of system calls.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace superagent::hand {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Says why on standard error and exits. Inside a sandbox, that ends all that runs there.
[[noreturn]] void die(const std::string& cause);
// "`what`: " and the text for errno.
std::string with_errno(const std::string& what);
// Dies if a system call's `result` is negative.
int require(int result, const std::string& what);
// The last call failed only because it would have had to wait.
bool would_block();

// Waits if the descriptor is not ready.
bool write_all(int descriptor, std::string_view bytes);
std::optional<std::string> read_all(int descriptor);
// Empty if it cannot be read.
std::string read_path(const std::string& path);
// Empty, with errno set, unless `path` is a symbolic link.
std::string link_target(const std::string& path);
// A nameless file, positioned at its start, that stays open across exec.
Descriptor memory_file(std::string_view content);
// Makes the folders above `path`.
void make_parents(const std::string& path, unsigned mode);

// Our own, as "NAME=value".
std::vector<std::string> environment();
[[noreturn]] void execute(const std::vector<std::string>& words);

// For exec. Valid while `strings` is.
std::vector<char*> pointers_to(const std::vector<std::string>& strings);

}  // namespace superagent::hand
