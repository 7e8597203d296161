// The file tools (read, write, edit), run as a job inside the sandbox.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <expected>
#include <memory>
#include <utility>

#include "edit.hpp"
#include "modes.hpp"
#include "superagent/wire/messages.hpp"
#include "system.hpp"

namespace superagent::hand {
namespace {

constexpr off_t max_edited_bytes = off_t{32} << 20;
constexpr std::size_t footer_bytes = 200;

struct Reply {
  wire::FileStatus status = wire::file_done;
  std::string output;
};

Reply refusal(std::string cause) { return {wire::file_refused, std::move(cause) + "."}; }

std::optional<Reply> refuse_unless_regular(const std::string& path, const struct stat& status) {
  if (S_ISREG(status.st_mode)) return std::nullopt;
  return refusal(path + (S_ISDIR(status.st_mode) ? " is a folder" : " is not a regular file"));
}

struct OpenFile {
  Descriptor descriptor;
  off_t size = 0;
};

std::expected<OpenFile, Reply> open_regular(const std::string& path) {
  Descriptor file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) < 0) {
    return std::unexpected{refusal(with_errno("Cannot read " + path))};
  }
  if (const auto refused = refuse_unless_regular(path, status)) return std::unexpected{*refused};
  return OpenFile{std::move(file), status.st_size};
}

std::string image_type(std::string_view start) {
  if (start.starts_with("\x89PNG\r\n\x1a\n")) return "image/png";
  if (start.starts_with("\xff\xd8\xff")) return "image/jpeg";
  if (start.starts_with("GIF87a") || start.starts_with("GIF89a")) return "image/gif";
  if (start.starts_with("RIFF") && start.find("WEBP") == 8) return "image/webp";
  return {};
}

// The next line with its end. Bytes past `keep` are skipped.
std::optional<std::string> next_line(std::FILE* file, std::size_t keep) {
  std::string line;
  int byte = ::getc_unlocked(file);
  if (byte == EOF) return std::nullopt;
  for (; byte != EOF; byte = ::getc_unlocked(file)) {
    if (line.size() < keep) line += static_cast<char>(byte);
    if (byte == '\n') break;
  }
  return line;
}

std::string cut(std::string line, std::size_t size) {
  line.resize(size);
  line.erase(utf8::find_invalid(line.begin(), line.end()), line.end());
  return line;
}

Reply read_page(const wire::FileCall& call, OpenFile source) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{
      ::fdopen(source.descriptor.release(), "r"), std::fclose};
  const auto first = std::max<std::int64_t>(call.first_line, 1);
  const auto room = std::max<std::size_t>(call.max_bytes, footer_bytes + 1) - footer_bytes;
  std::int64_t number = 1;
  while (number < first && next_line(file.get(), 0)) ++number;

  std::string page;
  std::string warning;
  // A line is read a whole character past the room, so that a cut is not taken for a fault.
  while (const auto bytes = next_line(file.get(), room + 4)) {
    if (std::cmp_less(utf8::find_invalid(bytes->begin(), bytes->end()) - bytes->begin(),
                      std::min(bytes->size(), room))) {
      warning = "[Not UTF-8: \uFFFD stands for other bytes, which `iconv` shows.]\n";
    }
    const auto line = utf8::replace_invalid(*bytes);
    if (page.empty() && line.size() > room) {
      return {.output = warning + cut(line, room) + "\n[Line " + std::to_string(number) +
                        " is too long and was cut; a command such as `cut -b` shows the rest. "
                        "Read on with offset " +
                        std::to_string(number + 1) + ".]"};
    }
    if (page.size() + line.size() > room ||
        (call.max_lines > 0 && number - first >= call.max_lines)) {
      return {.output = warning + page + "[Lines " + std::to_string(first) + "-" +
                        std::to_string(number - 1) + " of a file of " +
                        std::to_string(source.size) + " bytes. Read on with offset " +
                        std::to_string(number) + ".]"};
    }
    page += line;
    ++number;
  }
  if (!page.empty()) return {.output = warning + page};
  if (number == 1) return {.output = "[The file is empty.]"};
  return refusal(call.path + " has only " + std::to_string(number - 1) + " lines");
}

Reply read_file(const wire::FileCall& call) {
  auto file = open_regular(call.path);
  if (!file) return file.error();
  std::string start(8192, '\0');
  start.resize(
      std::max<ssize_t>(0, ::pread(file->descriptor.get(), start.data(), start.size(), 0)));
  const auto size = std::to_string(file->size) + " bytes";
  if (const auto type = image_type(start); !type.empty()) {
    if (std::cmp_greater(file->size, wire::max_image_bytes)) {
      return refusal(call.path + " is an image of " + size + "; the most that is shown is 5 MB");
    }
    return {wire::file_image, type + "\n" + read_all(file->descriptor.get()).value_or("")};
  }
  if (is_utf16(start)) return refusal(call.path + " is UTF-16 or UTF-32. Read it with `iconv`");
  if (start.contains('\0'))
    return {.output = "[" + call.path + " is a binary file of " + size + ".]"};
  return read_page(call, std::move(*file));
}

// Replaces the file in one step, so that a full disk or a kill leaves the old one whole.
Reply store(const std::string& path, std::string_view content, std::string confirmation) {
  char resolved[PATH_MAX];
  const std::string target = ::realpath(path.c_str(), resolved) != nullptr ? resolved : path;
  struct stat status{};
  if (::lstat(target.c_str(), &status) < 0) status.st_mode = S_IFREG | 0644;
  if (S_ISLNK(status.st_mode)) return refusal(path + " is a link that leads nowhere");
  if (const auto refused = refuse_unless_regular(path, status)) return *refused;

  make_parents(target, 0755);
  auto temporary = target.substr(0, target.rfind('/') + 1) + ".superagent-XXXXXX";
  const Descriptor file{::mkstemp(temporary.data())};
  if (file && write_all(file.get(), content) && ::fchmod(file.get(), status.st_mode & 07777) == 0 &&
      ::rename(temporary.c_str(), target.c_str()) == 0) {
    return {.output = std::move(confirmation)};
  }
  auto refused = refusal(with_errno("Cannot write " + path));
  if (file) ::unlink(temporary.c_str());
  return refused;
}

std::expected<std::string, Reply> content_of(const std::string& path) {
  const auto file = open_regular(path);
  if (!file) return std::unexpected{file.error()};
  if (file->size > max_edited_bytes) {
    return std::unexpected{refusal(path + " is larger than 32 MB; change it with a command")};
  }
  auto content = read_all(file->descriptor.get());
  if (!content) return std::unexpected{refusal(with_errno("Cannot read " + path))};
  return std::move(*content);
}

Reply edit_file(const wire::FileCall& call) {
  const auto content = content_of(call.path);
  if (!content) return content.error();
  const auto edited =
      replace_once(*content, call.replacements.at(0).old_text, call.replacements.at(0).new_text);
  if (!edited) return refusal("Nothing was changed in " + call.path + ": " + edited.error());
  return store(call.path, *edited, "Edited " + call.path + ".");
}

Reply write_file(const wire::FileCall& call) {
  const auto before = ::access(call.path.c_str(), F_OK) == 0 ? content_of(call.path) : "";
  if (!before) return before.error();
  const auto after = replace_whole(*before, call.text);
  if (!after) return refusal("Nothing was changed in " + call.path + ": " + after.error());
  return store(
      call.path, *after,
      "Wrote " + std::to_string(after->size()) + " bytes to " + call.path +
          (*after == call.text ? "."
                               : ", keeping the CRLF line ends or byte order mark that it had."));
}

Reply carry_out(wire::FileCall call) {
  if (call.path.empty() || call.path.size() >= PATH_MAX || call.path.contains('\0')) {
    return refusal("The path is empty, too long or holds a NUL");
  }
  const char* home = std::getenv("HOME");
  if (call.path.starts_with("~/")) call.path.replace(0, 1, home ? home : wire::home_path);
  if (call.action == "read") return read_file(call);
  if (call.action == "edit") return edit_file(call);
  return write_file(call);
}

}  // namespace

int serve_file_call() {
  auto call = wire::decode<wire::FileCall>(read_all(STDIN_FILENO).value_or(""));
  if (!call) die("the file call is malformed");
  const auto reply = carry_out(std::move(*call));
  return write_all(STDOUT_FILENO, reply.output) ? reply.status : 1;
}

}  // namespace superagent::hand
