// The file tools (read, write, edit, patch), run as a job inside the sandbox.
#include <unistd.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

#include "edit.hpp"
#include "file_changes.hpp"
#include "modes.hpp"
#include "patch.hpp"
#include "superagent/wire/messages.hpp"
#include "syntax.hpp"

namespace superagent::hand {
namespace {

constexpr std::size_t footer_bytes = 200;

struct Reply {
  wire::FileStatus status = wire::file_done;
  std::string output;
};

Reply refusal(std::string cause) {
  cause.ends_with('\n') ? cause.pop_back() : cause.push_back('.');
  return {wire::file_refused, std::move(cause)};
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
    const auto line = numbered(number, utf8::replace_invalid(*bytes));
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
  if (!file) return refusal(file.error());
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

// Writes the `changes`, and adds to the confirmation what no longer parses.
Reply commit(const FileChanges& changes, std::string confirmation) {
  if (const auto stored = changes.commit(); !stored) return refusal(stored.error());
  SyntaxCheck check;
  for (const auto& [path, file] : changes.files()) {
    if (!file.content) continue;
    const auto fault = check.new_fault(path, file.original, *file.content);
    if (!fault.empty())
      confirmation += "\nWarning: " + file.name + " does not parse now:\n" + fault;
  }
  return {.output = std::move(confirmation)};
}

Reply edit_file(const wire::FileCall& call) {
  FileChanges changes;
  const auto file = changes.existing(call.path);
  if (!file) return refusal(file.error());
  auto edited = replace(*(*file)->content, call.replacements);
  if (!edited) return refusal("Nothing was changed in " + call.path + ": " + edited.error());
  (*file)->content = std::move(edited->content);
  const auto places = edited->places > 1 ? " in " + std::to_string(edited->places) + " places" : "";
  return commit(changes, "Edited " + call.path + places + ".");
}

Reply write_file(const wire::FileCall& call) {
  FileChanges changes;
  const auto file = changes.open(call.path);
  if (!file) return refusal(file.error());
  const auto after = replace_whole((*file)->original, call.text);
  if (!after) return refusal("Nothing was changed in " + call.path + ": " + after.error());
  (*file)->content = *after;
  return commit(
      changes,
      "Wrote " + std::to_string(after->size()) + " bytes to " + call.path +
          (*after == call.text ? "."
                               : ", keeping the CRLF line ends or byte order mark that it had."));
}

Outcome<> stage(const FilePatch& patch, FileChanges& changes) {
  if (patch.action == FilePatch::Action::remove) return changes.remove(patch.path);
  const bool adds = patch.action == FilePatch::Action::add;
  const auto file = adds ? changes.open(patch.path) : changes.existing(patch.path);
  if (!file) return std::unexpected{file.error()};
  auto& content = (*file)->content;
  auto after = adds ? replace_whole(content.value_or((*file)->original), patch.content)
                    : apply_hunks(*content, patch.hunks);
  if (!after && !content) after = patch.content;  // Deleted first, so nothing of it need be kept.
  if (!after) return std::unexpected{"In " + patch.path + ", " + after.error()};
  content = std::move(*after);
  return patch.new_path.empty() ? Outcome<>{} : changes.move(patch.path, patch.new_path);
}

// The confirmation is the one that models know from their training.
Reply apply_patch(std::string_view text) {
  const auto patches = parse_patch(text);
  if (!patches) return refusal("Nothing was changed. " + patches.error());
  FileChanges changes;
  std::string confirmation = "Success. Updated the following files:";
  for (const FilePatch& patch : *patches) {
    const auto staged = stage(patch, changes);
    if (!staged) return refusal("Nothing was changed. " + staged.error());
    confirmation += {'\n', static_cast<char>(patch.action), ' '};
    confirmation += patch.new_path.empty() ? patch.path : patch.new_path;
  }
  return commit(changes, confirmation);
}

Reply carry_out(const wire::FileCall& call) {
  if (call.action == "read") return read_file(call);
  if (call.action == "edit") return edit_file(call);
  if (call.action == "patch") return apply_patch(call.text);
  return write_file(call);
}

}  // namespace

int serve_file_call() {
  const auto call = wire::decode<wire::FileCall>(read_all(STDIN_FILENO).value_or(""));
  if (!call) die("the file call is malformed");
  const auto reply = carry_out(*call);
  return write_all(STDOUT_FILENO, reply.output) ? reply.status : 1;
}

int serve_patch_command(const std::vector<std::string>& arguments) {
  const auto reply =
      apply_patch(arguments.empty() ? read_all(STDIN_FILENO).value_or("") : arguments.front());
  return write_all(STDOUT_FILENO, reply.output + "\n") && reply.status == wire::file_done ? 0 : 1;
}

}  // namespace superagent::hand
