#include "files.hpp"

#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

constexpr std::size_t max_page_bytes = std::size_t{8} << 20;
constexpr std::size_t max_message_bytes = 5000;

wire::FileCall call_of(const ReadFile& read) {
  const auto max_bytes =
      read.max_bytes > 0 ? std::min(read.max_bytes, max_page_bytes) : max_page_bytes;
  return {.action = "read",
          .path = read.path,
          .first_line = read.first_line,
          .max_lines = read.max_lines,
          .max_bytes = static_cast<std::int64_t>(max_bytes)};
}

wire::FileCall call_of(const WriteFile& write) {
  return {
      .action = "write", .path = write.path, .text = write.content, .max_bytes = max_message_bytes};
}

wire::FileCall call_of(const EditFile& edit) {
  wire::FileCall call{.action = "edit", .path = edit.path, .max_bytes = max_message_bytes};
  for (const auto& [old_text, new_text, all] : edit.replacements)
    call.replacements.push_back({old_text, new_text, all});
  return call;
}

wire::FileCall call_of(const ApplyPatch& apply) {
  return {.action = "patch", .text = apply.patch, .max_bytes = max_message_bytes};
}

Result<FileReply> image_reply(std::string_view output) {
  for (const std::string type : {"image/png", "image/jpeg", "image/gif", "image/webp"}) {
    if (!output.starts_with(type + "\n")) continue;
    const auto bytes = output.substr(type.size() + 1);
    if (bytes.size() > wire::max_image_bytes) break;
    return FileReply{"[An " + type + " of " + std::to_string(bytes.size()) + " bytes.]",
                     Image{type, base64(bytes)}};
  }
  return refuse("The image cannot be shown.");
}

Result<FileReply> reply_of(const WorkspaceRuntime::Answer& answer, std::size_t max_bytes) {
  if (answer.ending.exit_code == wire::file_image) return image_reply(answer.output);
  const auto text = valid_utf8(answer.output);
  if (answer.ending.ok()) return FileReply{clip(text, max_bytes)};
  if (answer.ending.exit_code == wire::file_refused) return refuse(clip(text, max_message_bytes));
  return refuse("The file tool did not finish: " + answer.ending.describe() + ".");
}

}  // namespace

void call_file_tool(WorkspaceRuntime& runtime, const FileRequest& request, Done<FileReply> done) {
  const auto call = std::visit([](const auto& kind) { return call_of(kind); }, request);
  // With a job's environment, so that syntax is checked by the interpreters that jobs use.
  runtime.ask({{wire::hand_path, "file"},
               job_environment(runtime.workspace(), ProxyUse::if_listed),
               wire::encode(call)},
              2min,
              [max_bytes = call.max_bytes,
               done = std::move(done)](const Result<WorkspaceRuntime::Answer>& answer) {
                done(answer ? reply_of(*answer, max_bytes) : std::unexpected{answer.error()});
              });
}

std::string with_patch_command(const std::string& command) {
  if (!command.contains("apply_patch")) return command;
  return std::string{"apply_patch() { "} + wire::hand_path + " patch \"$@\"; }; " + command;
}

}  // namespace superagent::machine
