#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <vector>

#include "superagent/wire/frame.hpp"

namespace superagent::wire {

// Places inside every sandbox.
inline constexpr const char* tree_path = "/workspace";
inline constexpr const char* home_path = "/home/sandbox";
inline constexpr const char* hand_path = "/.superagent/hand";
// Only with an image: the host's shells, git and file utilities, and the image as it was unpacked.
inline constexpr const char* programs_path = "/.superagent/bin";
inline constexpr const char* image_path = "/.superagent/image";

// A host path, read-only.
struct Mount {
  std::string source;
  std::string target;
};
BOOST_DESCRIBE_STRUCT(Mount, (), (source, target))

struct Listener {
  std::string address;
  std::int64_t port = 0;
};
BOOST_DESCRIBE_STRUCT(Listener, (), (address, port))

struct Limits {
  std::int64_t memory_mb = 0;
  std::int64_t processes = 0;
  std::int64_t disk_reserve_mb = 0;
};
BOOST_DESCRIBE_STRUCT(Limits, (), (memory_mb, processes, disk_reserve_mb))

// What the daemon takes a hand for. Its command line must agree, and has the last word on the rest.
enum Role : std::int64_t {
  one_sandbox,    // Around a workspace.
  shared_folder,  // On someone's own computer. Only `silence_ms` counts.
  pool_machine,   // Keeps the folder that `directory` names. Each Run is one of its chores.
};

// The root of a sandbox, in place of the host's /usr.
struct Image {
  std::string folder;                 // Nothing may change it. If empty, there is no image.
  std::vector<std::string> writable;  // Paths inside that new, empty folders cover.
};
BOOST_DESCRIBE_STRUCT(Image, (), (folder, writable))

struct Setup {
  std::string directory;  // Gets tree/, home/ and tmp/. If empty, nothing is kept.
  std::vector<Mount> mounts;
  std::vector<Listener> listeners;
  Limits limits;
  std::int64_t role = one_sandbox;
  std::int64_t silence_ms = 0;  // If not 0, the hand ends after this long without a frame.
  Image image;
  std::string hosts;  // More lines for /etc/hosts.
  // For building an image: user namespaces are allowed, and calls that change an owner or the user
  // succeed and do nothing.
  bool emulates_root = false;
  std::string git_config;  // More lines for /etc/gitconfig.
};
BOOST_DESCRIBE_STRUCT(Setup, (),
                      (directory, mounts, listeners, limits, role, silence_ms, image, hosts,
                       emulates_root, git_config))

// A pool machine's chores, as a Run's arguments. NAME is a workspace in the hand's folder.
//   sandbox [NAME MIRROR]         becomes a hand of the first role, attached
//   mirror MIRROR HEAD COMMIT...  fetches from the git-upload-pack to which it is attached
//   is-built NAME OWNER           prints "yes" or "no"
//   mark-built NAME OWNER
//   clear NAME RESERVE_MB         takes it away, and fails if less than the reserve is free then
//   remove NAME OWNER             takes away the whole folder
// A built workspace is deleted only by a `remove` with its owner, and otherwise goes to unclaimed/.
inline constexpr const char* mirror_path = "/.superagent/mirror";

// For sh. Neither rm nor chmod follows a link that it meets on its way.
inline constexpr const char* purge_function = R"(
purge() { rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwx -- "$1"; rm -rf -- "$1"; }; }
)";

struct Window {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};
BOOST_DESCRIBE_STRUCT(Window, (), (rows, columns))

// Standard output and error go to the stream together, unless the program is `attached`.
struct Run {
  std::vector<std::string> arguments;  // The first is a full path.
  std::vector<std::string> environment;
  std::string input;
  bool attached = false;  // Its input and output get a stream of their own.
  Window window;          // If it has rows, that stream is a terminal, and takes the errors too.
};
BOOST_DESCRIBE_STRUCT(Run, (), (arguments, environment, input, attached, window))

inline constexpr std::string_view stopped = "stopped";

struct Ended {
  std::int64_t exit_code = 0;
  std::string reason;  // If not empty, the program did not end by itself and has no exit code.
  // What was tried in vain, past the proxy, while it ran: "name" or a loopback "address:port".
  std::vector<std::string> missed;
};
BOOST_DESCRIBE_STRUCT(Ended, (), (exit_code, reason, missed))

struct Replacement {
  std::string old_text;
  std::string new_text;
  bool all = false;
};
BOOST_DESCRIBE_STRUCT(Replacement, (), (old_text, new_text, all))

// The input of `superagent-hand file`, which exits with a FileStatus.
struct FileCall {
  std::string action;  // "read", "write", "edit" or "patch".
  std::string path;
  std::string text;  // The new content, or the patch.
  std::vector<Replacement> replacements;
  std::int64_t first_line = 1;
  std::int64_t max_lines = 0;
  std::int64_t max_bytes = 0;
};
BOOST_DESCRIBE_STRUCT(FileCall, (),
                      (action, path, text, replacements, first_line, max_lines, max_bytes))

// For an image the output is its media type, a newline and its bytes; otherwise text.
enum FileStatus { file_done = 0, file_refused = 10, file_image = 11 };
inline constexpr std::size_t max_image_bytes = std::size_t{5} << 20;

template <class Message, class Visitor>
void for_each_field(Message& message, Visitor visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<std::remove_const_t<Message>, mod_public>>(
      [&](auto field) { visit(message.*field.pointer); });
}

// Numbers take eight bytes; strings and lists start with their size; fields follow in order.
template <class Value>
void put(std::string& bytes, const Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    append_number(bytes, static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    put(bytes, value.size());
    bytes += value;
  } else if constexpr (requires { value.size(); }) {
    put(bytes, value.size());
    for (const auto& item : value) put(bytes, item);
  } else {
    for_each_field(value, [&](const auto& field) { put(bytes, field); });
  }
}

template <class Value>
bool take(std::string_view& bytes, Value& value) {
  if constexpr (std::is_integral_v<Value>) {
    if (bytes.size() < sizeof(std::uint64_t)) return false;
    const auto number = number_at<std::uint64_t>(bytes, 0);
    value = static_cast<Value>(number);
    bytes.remove_prefix(sizeof number);
    return static_cast<std::uint64_t>(value) == number;
  } else if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    if (!take(bytes, size) || size > bytes.size()) return false;
    value = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return true;
  } else if constexpr (requires { value.size(); }) {
    std::size_t count = 0;
    bool whole = take(bytes, count);
    while (whole && value.size() < count) whole = take(bytes, value.emplace_back());
    return whole;
  } else {
    bool whole = true;
    for_each_field(value, [&](auto& field) { whole = whole && take(bytes, field); });
    return whole;
  }
}

template <class Value>
std::string encode(const Value& value) {
  std::string bytes;
  put(bytes, value);
  return bytes;
}

template <class Value>
std::optional<Value> decode(std::string_view bytes) {
  Value value{};
  if (!take(bytes, value) || !bytes.empty()) return std::nullopt;
  return value;
}

}  // namespace superagent::wire
