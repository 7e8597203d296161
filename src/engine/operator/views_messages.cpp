// What was said: by people, in sessions, and in the operator's own threads.
#include <fmt/core.h>

#include <algorithm>

#include "operator/rows.hpp"
#include "recall/describe.hpp"
#include "superagent/base/text.hpp"
#include "superagent/engine/views.hpp"

namespace superagent::views {
namespace {

using engine::put;

constexpr std::size_t message_bytes = 16'000;
constexpr std::size_t inbox_bytes = 600;
constexpr int listed_subagents = 100;
constexpr int listed_unread = 20;
constexpr int chat_messages = 100;

// Each text is cut by itself, so that what was JSON stays JSON.
void shorten(Json& value) {
  if (value.is_string()) {
    value = head_and_tail(value.get_ref<const std::string&>(), message_bytes);
  } else if (value.is_structured()) {
    for (Json& part : value) shorten(part);
  }
}

std::string shortened(std::string_view text) {
  if (text.size() <= message_bytes) return std::string{text};
  Json value = parse_json(text);
  if (!value.is_structured()) return head_and_tail(text, message_bytes);
  shorten(value);
  return head_and_tail(dump_json(value), 4 * message_bytes);
}

std::string shortened_lines(const std::string& text) {
  auto lines = split(text, '\n');
  for (std::string& line : lines) line = shortened(line);
  return join(lines, "\n");
}

Json row_of_message(const MessageRecord& message) {
  const bool inputs = message.speaker == Speaker::user;
  Json row{{"id", message.id.str()},
           {"at", format_time(message.at)},
           {"from", name_of(message.speaker)},
           {"text", inputs ? shortened_lines(message.text) : shortened(message.text)}};
  for (const ToolCall& call : message.calls) {
    row["calls"].push_back(
        {{"id", call.id}, {"name", call.name}, {"arguments", shortened(call.arguments)}});
  }
  put(row, "call_id", message.call_id);
  if (!message.images.empty()) row["images"] = message.images.size();
  return row;
}

Result<Session> session_named(Store& store, const std::string& text) {
  const std::string id = lowercase(trim(text));
  const auto ticket = store.find<Ticket>(TicketId::parse(id).value_or(TicketId{}));
  const auto session =
      store.find<Session>(ticket ? ticket->session : SessionId::parse(id).value_or(SessionId{}));
  if (session) return *session;
  return refuse(fmt::format("There is no ticket or session \"{}\".", clip(text, 40)),
                "`superagent tickets` lists the tickets' ids.");
}

Json describe(Store& store, const Session& session) {
  Json view{{"session", session.id.str()},
            {"role", name_of(session.role)},
            {"state", name_of(session.state)},
            {"audience", session.audience},
            {"unread", Json::array()},
            {"subagents",
             rows(Overview{store}.subagent_jobs(session.id, session.ticket, listed_subagents))}};
  for (const Input& input : store.inputs(session.id, InputState::unread, listed_unread)) {
    if (input.wakes && !input.line.empty()) view["unread"].push_back(shortened(input.line));
  }
  if (const auto job = store.find<Job>(session.job)) view["parent"] = job->session.str();
  if (const auto ticket = Overview{store}.ticket(session.ticket)) view["ticket"] = row_of(*ticket);
  return view;
}

}  // namespace

Result<Json> transcript(Store& store, const std::string& id, const Page& page) {
  const auto before = bound_in<MessageId>(page.before);
  if (!before) return std::unexpected{before.error()};
  const auto after = bound_in<MessageId>(page.after == "start" ? "" : page.after);
  if (!after) return std::unexpected{after.error()};
  const bool forward = !page.after.empty();
  if (forward && *before) return refuse(R"(Give "after" or "before", not both.)");

  return snapshot(store, [&]() -> Result<Json> {
    const auto session = session_named(store, id);
    if (!session) return std::unexpected{session.error()};
    auto messages = forward ? Overview{store}.messages_after(session->id, *after, page.limit + 1)
                            : store.latest_messages(session->id, page.limit + 1, *before);
    const bool more = std::ssize(messages) > page.limit;
    if (more) messages.erase(forward ? messages.end() - 1 : messages.begin());
    Json view = describe(store, *session);
    view["messages"] = rows(messages, row_of_message);
    view["more"] = more;
    return view;
  });
}

Json routers(Store& store) {
  return rows(store.routers(), [](const Session& session) {
    return Json{{"session", session.id.str()},
                {"audience", session.audience},
                {"state", name_of(session.state)},
                {"tokens", session.tokens}};
  });
}

Result<Json> inbox(Store& store, const std::string& fate, const Page& page) {
  const auto wanted = parse_enum<Fate>(fate);
  if (!wanted && !fate.empty()) {
    return refuse(fmt::format("\"fate\" must be one of: {}.", names_of<Fate>()));
  }
  const auto before = bound_in<TriggerId>(page.before);
  if (!before) return std::unexpected{before.error()};
  return snapshot(store, [&] {
    auto triggers = Overview{store}.triggers(wanted, *before, page.limit + 1);
    const bool more = drop_spare(triggers, page.limit);
    const auto row = [&](const TriggerRecord& trigger) {
      Json line = row_of(trigger);
      line["text"] = clip(trigger.text, inbox_bytes);
      line["thread"] = store.get<ThreadRecord>(trigger.thread).key;
      return line;
    };
    return Json{{"triggers", rows(triggers, row)}, {"more", more}};
  });
}

Json chat(Store& store, const std::string& source, const std::string& thread_key) {
  return snapshot(store, [&] {
    const ThreadId thread = store.thread_by_key(source, thread_key).value_or(ThreadRecord{}).id;
    std::multimap<Time, Json> said;
    for (const TriggerRecord& trigger : store.latest_triggers(thread, chat_messages)) {
      Json line = row_of(trigger);
      line["text"] = clip(trigger.text, message_bytes);
      said.emplace(trigger.received_at, std::move(line));
    }
    auto posts = Overview{store}.posts(thread, chat_messages);
    std::ranges::reverse(posts);
    for (const PostRecord& post : posts) {
      Json line{{"id", post.id.str()},
                {"at", format_time(post.at)},
                {"text", clip(post.text, message_bytes)}};
      if (post.ticket) line["ticket"] = post.ticket.str();
      said.emplace(post.at, std::move(line));
    }
    while (said.size() > chat_messages) said.erase(said.begin());
    return Json{{"messages", rows(said, [](const auto& entry) { return entry.second; })},
                {"deciding", !store.undecided_triggers(thread).empty()}};
  });
}

}  // namespace superagent::views
