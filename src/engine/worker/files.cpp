// The tools that read or change the workspace without a job.
#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "sessions/session.hpp"
#include "tickets/branches.hpp"
#include "tickets/workspace.hpp"
#include "worker/tools.hpp"
#include "worker/touched_paths.hpp"
#include "worker/visits.hpp"

namespace superagent::engine {
namespace {

constexpr std::int64_t default_lines = 2000;

Replacement replacement_in(const Json& edit) {
  return {string_at(edit, "old"), string_at(edit, "new"), flag_at(edit, "all")};
}

// Some models send every argument, and leave empty those that they do not mean.
std::vector<Replacement> replacements_of(const Call& call) {
  std::vector<Replacement> replacements;
  const Json& edits = member(call.arguments, "edits");
  if (edits.empty() || !(call.text("old") + call.text("new")).empty())
    replacements.push_back(replacement_in(call.arguments));
  for (const Json& edit : edits) replacements.push_back(replacement_in(edit));
  return replacements;
}

// A missing `new` must not be taken for a deletion.
Result<> check_edit(const Call& call) {
  if (call.name != "edit_file") return {};
  if (call.text("old").empty() && !member(call.arguments, "edits").empty()) return {};
  for (const std::string name : {"old", "new"}) {
    if (member(call.arguments, name).is_null())
      return refuse("`" + name + "` is missing.", "Give `old` and `new`, or `edits`.");
  }
  return {};
}

FileRequest request_of(const Call& call) {
  const std::string path = call.text("path");
  if (call.name == "write_file") return WriteFile{path, call.text("content")};
  if (call.name == "edit_file") return EditFile{path, replacements_of(call)};
  if (call.name == "apply_patch") return ApplyPatch{call.text("input")};
  const std::int64_t limit = call.number("limit");
  return ReadFile{path, std::max<std::int64_t>(call.number("offset"), 1),
                  limit > 0 ? limit : default_lines, call.room};
}

}  // namespace

ToolResult file_tool(Context& context, const Call& call) {
  if (const auto fine = check_place(context, call); !fine) return std::unexpected{fine.error()};
  if (const auto fine = check_edit(call); !fine) return std::unexpected{fine.error()};
  note_touched_paths(context, call);
  const auto& session = call.session;
  if (const std::string machine = call.text("machine"); machine.empty()) {
    enqueue(context, session_lane(session.id), effect::UseFile{call.ref}, session.ticket);
  } else {
    enqueue(context, visit_lane(session.id), effect::Reach{machine, {}, call.ref}, session.ticket);
  }
  return pending;
}

ToolResult fetch_tool(Context& context, const Call& call) {
  enqueue(context, session_lane(call.session.id), effect::Fetch{call.ref}, call.session.ticket);
  return pending;
}

void perform(Context& context, const Attempt& attempt, const effect::UseFile& effect) {
  const Call call = awaited_call(context, effect.call);
  const FileRequest request = request_of(call);
  const std::string machine = call.text("machine");
  const auto done = attempt.then<FileReply>(
      [&context, effect](const FileReply& reply) {
        finish_call(context, effect.call, reply.text,
                    reply.image ? std::vector{*reply.image} : std::vector<Image>{});
      },
      refuses(context, effect.call));
  // Unlike a read or a write, an edit can take effect twice. And a call may be what kills the hand.
  const bool edits =
      std::holds_alternative<EditFile>(request) || std::holds_alternative<ApplyPatch>(request);
  if (attempt.doubtful() && (edits || attempt.failures() > 1)) {
    return done(refuse("the call was interrupted, and may or may not have taken effect.",
                       "Look at the file before you go on."));
  }
  attempt.machine().file(
      place_of(context, call.session, machine), request,
      [attempt, done, machine, effect](const Result<FileReply>& reply) {
        if (reply || machine.empty() || reply.error().kind == ErrorKind::permanent)
          return done(reply);
        if (reply.error().kind != ErrorKind::offline) {
          const bool lost = reply.error().kind == ErrorKind::uncertain;
          return done(refuse((lost ? "interrupted, with an unknown outcome: " : "") +
                             reply.error().message()));
        }
        attempt.finish(
            [machine, effect] { return go_on(effect::Reach{machine, {}, effect.call}); });
      });
}

void perform(Context& context, const Attempt& attempt, const effect::Fetch& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  Forge& forge = attempt.forge(context.store, ticket.repository);
  const auto refused = refuses(context, effect.call);
  const auto fetch = [=, &context, &forge, request = later_checkout(context, ticket),
                      workspace = workspace_of(context, ticket)](const Result<PullHead>& pull) {
    forge.checkout(request, [=, &context](const Result<Checkout>& checkout) {
      const auto done = attempt.then<std::string>(
          [=, &context](const std::string& changes) {
            finish_call(context, effect.call,
                        changes + follow_base(context, ticket.id, pull.value_or(PullHead{})));
          },
          refused);
      if (!checkout) return done(std::unexpected{checkout.error()});
      if (context.is_cancelled(attempt.id())) return done("");
      attempt.machine().fetch(workspace, done);
    });
  };
  const int number = current_number(context, ticket);
  number == 0 ? fetch(PullHead{}) : forge.find_pull(ticket.repository, number, fetch);
}

}  // namespace superagent::engine
