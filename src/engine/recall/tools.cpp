#include "recall/tools.hpp"

#include <fmt/core.h>

#include "core/attempt.hpp"
#include "core/audiences.hpp"
#include "core/queue.hpp"
#include "present/describe.hpp"
#include "present/wording.hpp"
#include "recall/looking.hpp"
#include "recall/reader.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/jobs.hpp"

namespace superagent::engine {
namespace {

void note_lookup(Context& context, const Call& call) {
  context.change<Session>(call.session.id, [](Session& session) { session.step_looked_up = true; });
}

std::optional<Json> read_object(Context& context, const Call& call, const std::string& id) {
  const Reader reader{context, call.session};
  auto object = reader.read(id, call.room, call.number("offset"));
  if (object || !call.session.ticket) return object;
  for (const ThreadRecord& thread : context.store.threads_of(call.session.ticket)) {
    object = reader.with(thread.id).read(id, call.room, call.number("offset"));
    if (!object) continue;
    note_private_reading(context, call.session.ticket, thread.id);
    break;
  }
  return object;
}

// A session knows the command of its own job, and is not shown again at the end what it reads now.
void note_reading(Context& context, const Call& call, JobId id, const OutputPage& page,
                  Json& object) {
  if (context.store.get<Job>(id).session != call.session.id) return;
  object["command"] = sketch_job(context.store.get<Job>(id)).at("command");
  note_shown(context, id, page);
}

Result<std::string> read_result(Context& context, const Call& call, const OutputPage& page = {}) {
  const std::string id{trim(call.text("id"))};
  auto object = read_object(context, call, id);
  if (!object) {
    return refuse(
        fmt::format("there is nothing with the id `{}` that you may read.", clip(id, 40)));
  }
  if (const auto job = JobId::parse(id)) note_reading(context, call, *job, page, *object);
  if (page.total_bytes == 0) return result_of(*object);
  (*object)["text"] = page.text;
  object->erase("more");
  if (page.next_offset < page.total_bytes) {
    (*object)["more"] = fmt::format("{} bytes in all: read this id with offset {}",
                                    page.total_bytes, page.next_offset);
  }
  return result_of(*object);
}

std::string search_result(const Json& hits) {
  std::vector<std::string> lines;
  for (Json hit : hits) {
    // Quoted, so that no text can pose as the next hit.
    const std::string text = string_at(hit, "text");
    if (!text.empty()) hit["text"] = "> " + first_words(text, text.size());
    lines.push_back(result_of(std::move(hit)));
  }
  return lines.empty() ? "Nothing matches. Try other words." : join(lines, "\n");
}

void find_unidentified(Store& store, const Json& shown, std::vector<TriggerRecord>& found) {
  if (!shown.is_structured()) return;
  const auto id = TriggerId::parse(string_at(shown, "id"));
  if (id && flag_at(shown, "untrusted")) {
    auto trigger = store.get<TriggerRecord>(*id);
    if (trigger.role == Role::unknown) found.push_back(std::move(trigger));
  }
  for (const Json& part : shown) find_unidentified(store, part, found);
}

Json shown_by(Context& context, const Call& call) {
  const Reader reader{context, call.session};
  if (call.name == "search") return reader.search(call.text("query"), call.room);
  return reader.read(std::string{trim(call.text("id"))}, call.room, call.number("offset"))
      .value_or(Json{});
}

bool must_identify(Context& context, const Call& call, const Json& shown) {
  std::vector<TriggerRecord> found;
  find_unidentified(context.store, shown, found);
  return !found.empty() && (call.session.ticket || is_looking_step(context, call.session));
}

}  // namespace

std::vector<TriggerRecord> unidentified_in(Context& context, const Call& call) {
  std::vector<TriggerRecord> found;
  find_unidentified(context.store, shown_by(context, call), found);
  return found;
}

Result<std::string> recalled(Context& context, const Call& call) {
  return call.name == "search" ? search_result(shown_by(context, call))
                               : read_result(context, call);
}

ToolResult read_tool(Context& context, const Call& call) {
  note_lookup(context, call);
  // The store has only a job's head and tail, which must do for a Router.
  if (call.session.ticket && JobId::parse(trim(call.text("id")))) {
    enqueue(context, session_lane(call.session.id), effect::ReadOutput{call.ref},
            call.session.ticket);
    return pending;
  }
  if (must_identify(context, call, shown_by(context, call))) return begin_look(context, call);
  const auto result = read_result(context, call);
  return result ? answer(*result) : std::unexpected{result.error()};
}

void perform(Context& context, const Attempt& attempt, const effect::ReadOutput& effect) {
  const Call call = awaited_call(context, effect.call);
  const OutputPage page =
      attempt.machine().output(JobId::parse(trim(call.text("id"))).value(),
                               std::max<std::int64_t>(call.number("offset"), 0), call.room);
  attempt.finish(
      [&context, call, page] { finish_call(context, call.ref, read_result(context, call, page)); });
}

ToolResult search_tool(Context& context, const Call& call) {
  note_lookup(context, call);
  const Json hits = shown_by(context, call);
  return must_identify(context, call, hits) ? begin_look(context, call)
                                            : answer(search_result(hits));
}

}  // namespace superagent::engine
