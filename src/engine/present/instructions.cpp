#include "present/instructions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "present/lessons.hpp"
#include "present/room.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/instructions.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_globs_bytes = 200;
// Less than this of a file would say nothing.
constexpr std::size_t least_share = 400;

bool has(const std::vector<std::string>& paths, const std::string& path) {
  return std::ranges::count(paths, path) > 0;
}

// A model wrote a lesson's text, so it begins no line, where it could pass for an input.
std::string heading_of(const InstructionFile& file) {
  const std::string name =
      clip(file.path, 200) +
      (file.globs.empty() ? "" : ", for " + clip(join(file.globs, " "), max_globs_bytes));
  return MemoryId::parse(file.path) ? fmt::format("A reviewer's lesson, {}: ", name)
                                    : fmt::format("Repository instructions in {}:\n", name);
}

// The most that one file may take, so that short ones are whole and long ones share the rest.
std::size_t share_of(std::vector<std::size_t> sizes, std::size_t room) {
  std::ranges::sort(sizes);
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (sizes[at] > room / (sizes.size() - at)) return room / (sizes.size() - at);
    room -= sizes[at];
  }
  return sizes.back();
}

// Lessons are looked up each time, so that one that was removed binds no ticket any longer.
std::vector<InstructionFile> files_of(Context& context, const Session& session) {
  auto files = context.store.instructions_of(session.ticket);
  std::ranges::move(lessons_for(context, context.store.get<Ticket>(session.ticket)),
                    std::back_inserter(files));
  return files;
}

std::string describe_named(Context& context, const Session& session,
                           const std::vector<std::string>& paths, std::size_t room) {
  if (paths.empty()) return {};
  auto files = files_of(context, session);
  std::erase_if(files, [&](const InstructionFile& file) { return !has(paths, file.path); });
  return describe_instructions(context.store.get<Ticket>(session.ticket), files, room);
}

}  // namespace

std::string describe_instructions(const Ticket& ticket, const std::vector<InstructionFile>& files,
                                  std::size_t room) {
  std::vector<std::string> parts;
  std::vector<std::size_t> sizes;
  std::size_t least = 0;
  for (const InstructionFile& file : files) {
    std::string part = heading_of(file) + file.text;
    least += std::min(part.size(), least_share);
    if (least > room && !parts.empty()) break;
    sizes.push_back(part.size());
    parts.push_back(std::move(part));
  }
  if (parts.empty()) return {};
  const std::string commit{head(ticket.trusted_commit, 12)};
  const std::size_t share = share_of(sizes, room);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (parts[at].size() <= share) continue;
    const auto rest =
        fmt::format("\n[Cut short; `git show {}:{}` has all.]", commit, clip(files[at].path, 200));
    parts[at] = clip(parts[at], share - std::min(share / 2, rest.size())) + rest;
  }
  std::vector<std::string> left_out;
  for (auto at = parts.size(); at < files.size(); ++at) left_out.push_back(files[at].path);
  if (!left_out.empty()) {
    parts.push_back(fmt::format("[No room for {} more; `git show {}:PATH` has each: {}]",
                                left_out.size(), commit, clip(join(left_out, " "), room / 10)));
  }
  return join(parts, "\n\n");
}

std::vector<std::string> unseen_instructions(Context& context, SessionId id,
                                             const std::vector<std::string>& paths) {
  const auto session = context.store.get<Session>(id);
  auto files = files_of(context, session);
  std::erase_if(files,
                [&](const auto& file) { return has(session.given_instructions, file.path); });
  std::vector<std::string> unseen;
  for (const InstructionFile& file : instructions_for(std::move(files), paths))
    unseen.push_back(file.path);
  return unseen;
}

void note_paths(Context& context, SessionId id, const std::vector<std::string>& paths) {
  const auto unseen = unseen_instructions(context, id, paths);
  if (unseen.empty()) return;
  context.change<Session>(id, [&](Session& session) {
    for (const std::string& path : unseen) {
      if (!has(session.due_instructions, path)) session.due_instructions.push_back(path);
    }
  });
}

std::string take_due_instructions(Context& context, SessionId id) {
  const auto session = context.store.get<Session>(id);
  if (session.due_instructions.empty()) return {};
  note_lessons_used(context, session.due_instructions);
  context.change<Session>(id, [](Session& stored) {
    std::ranges::copy(std::exchange(stored.due_instructions, {}),
                      std::back_inserter(stored.given_instructions));
  });
  return describe_named(context, session, session.due_instructions,
                        inline_bytes(context, session.role));
}

void restate_instructions(Context& context, SessionId id, std::vector<std::string>& lines) {
  const auto session = context.store.get<Session>(id);
  auto text = describe_named(context, session, session.given_instructions,
                             inline_bytes(context, session.role) * 3 / 2);
  if (!text.empty()) lines.push_back(std::move(text));
}

}  // namespace superagent::engine
