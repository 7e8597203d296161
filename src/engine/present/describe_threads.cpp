// What people wrote: triggers, briefs and threads.
#include <fmt/core.h>

#include <ranges>

#include "present/describe.hpp"
#include "present/input_line.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t sketch_bytes = 160;
constexpr std::size_t hunk_bytes = 400;
constexpr std::size_t surrounding_bytes = 2000;
constexpr int nearby_triggers = 3;
constexpr int nearby_tickets = 4;
constexpr int triggers_per_page = 12;

void put_sender(Json& object, const std::string& sender, Role role) {
  object["sender"] = role == Role::self ? "you" : clip(sender, 100);
  if (is_untrusted(role)) object["untrusted"] = true;
}

Json sketch_note(const Note& note, std::size_t room) {
  Json sketch{{"text", clip(note.text, room)}};
  put_sender(sketch, note.author, note.role);
  return sketch;
}

Json describe_notes(BriefId id, const std::string& title, const std::vector<Note>& notes,
                    const std::string& except_item, std::size_t room) {
  Json object{{"id", id.str()}};
  if (notes.empty()) return object;

  const Note& first = notes.front();
  Json opening = sketch_note(first, room / 2);
  if (first.item == except_item) opening.erase("text");
  put(opening, "title", clip(title, 300));
  object["opening"] = opening;
  bool whole = first.item == except_item || first.text.size() <= room / 2;

  Json comments = Json::array();
  std::size_t left = room - string_at(opening, "text").size();
  for (const Note& note : notes | std::views::drop(1) | std::views::reverse) {
    if (note.item == except_item) continue;
    const std::size_t share = std::min(left, room / 4);
    whole = whole && note.text.size() <= share;
    if (share < 50) break;
    comments.insert(comments.begin(), sketch_note(note, share));
    left -= std::min(left, std::min(share, note.text.size()) + 40);
  }
  if (!comments.empty()) object["comments"] = comments;
  if (!whole) object["more"] = "this is shortened: read this id for all of it";
  return object;
}

void put_tickets(Store& store, ThreadId thread, const Viewer& viewer, Json& object) {
  for (const Ticket& ticket : store.latest_tickets_of(thread, nearby_tickets)) {
    if (viewer.may_read(ticket.audience)) object["tickets"].push_back(sketch_ticket(ticket));
  }
}

}  // namespace

bool is_untrusted(Role role) { return role != Role::allowed && role != Role::self; }

void put(Json& object, const char* key, const std::string& value) {
  if (!value.empty()) object[key] = value;
}

void put_page(Json& object, std::string_view text, std::size_t offset, std::size_t room) {
  const auto rest = tail(text, text.size() - std::min(offset, text.size()));
  const auto page = head(rest, room);
  object["text"] = page;
  if (page.size() == rest.size()) return;
  object["more"] = fmt::format("{} more bytes: read this id with offset {}",
                               rest.size() - page.size(), text.size() - rest.size() + page.size());
}

std::string comment_id(TriggerId review, std::size_t index) {
  return fmt::format("{}.{}", review.str(), index + 1);
}

Json sketch_trigger(const TriggerRecord& trigger) {
  Json sketch{{"id", trigger.id.str()}, {"text", first_words(trigger.text, sketch_bytes)}};
  put_sender(sketch, trigger.sender, trigger.role);
  if (trigger.ticket) sketch["ticket"] = trigger.ticket.str();
  return sketch;
}

Json sketch_thread(const ThreadRecord& thread) {
  return {{"id", thread.id.str()},
          {"source", thread.source},
          {"address", clip(thread.url.empty() ? thread.key : thread.url, 200)}};
}

Json describe_comment(const TriggerRecord& review, std::size_t index, std::size_t room,
                      std::size_t offset) {
  const InlineComment& comment = review.comments.at(index);
  Json object{{"id", comment_id(review.id, index)}, {"path", comment.path}, {"line", comment.line}};
  // A hunk ends at the line that was commented on.
  put(object, "hunk", std::string{tail(comment.hunk, std::min(hunk_bytes, room))});
  put_page(object, comment.text, offset, room);
  if (is_untrusted(review.role)) object["untrusted"] = true;
  return object;
}

Json describe_trigger(Store& store, const TriggerRecord& trigger, std::size_t room,
                      std::size_t offset) {
  const auto thread = store.get<ThreadRecord>(trigger.thread);
  Json line{{"type", "trigger"},
            {"id", trigger.id.str()},
            {"thread", thread.id.str()},
            {"source", trigger.source},
            {"kind", name_of(trigger.kind)},
            {"standing", name_of(trigger.standing)},
            {"at", format_time(trigger.at)}};
  put_sender(line, trigger.sender, trigger.role);
  put_page(line, trigger.text, offset, room);
  put(line, "repository", thread.repository);
  put(line, "url", thread.url);
  put(line, "commit", trigger.commit);
  put(line, "returned", trigger.returned);
  if (trigger.verdict != Verdict::none) line["verdict"] = name_of(trigger.verdict);
  if (trigger.ticket) line["ticket"] = trigger.ticket.str();

  const std::size_t count = trigger.comments.size();
  const std::size_t shown = std::min(count, std::max<std::size_t>(room / 200, 12));
  for (std::size_t at = 0; at < shown; ++at) {
    line["comments"].push_back(
        describe_comment(trigger, at, std::max<std::size_t>(room / shown, 100)));
  }
  if (shown < count) {
    line["more_comments"] = fmt::format("read {} to {}", comment_id(trigger.id, shown),
                                        comment_id(trigger.id, count - 1));
  }
  const auto brief = store.find<BriefRecord>(BriefId{trigger.id.value()});
  if (!brief) return line;
  for (const LinkedThread& linked : brief->brief.linked) {
    Json object = describe_notes(brief->id, linked.title, linked.notes, "",
                                 room / brief->brief.linked.size());
    const auto other = store.get<ThreadRecord>(linked.thread);
    object.update(
        {{"thread", other.id.str()}, {"url", other.url}, {"repository", other.repository}});
    put_tickets(store, other.id, Viewer{thread.audience}, object);
    line["linked"].push_back(object);
  }
  if (brief->brief.pull) {
    const PullHead& pull = *brief->brief.pull;
    line["pull_request"] = {{"number", pull.number},
                            {"open", pull.open},
                            {"head", pull.commit},
                            {"base", pull.base_branch},
                            {"from_fork", pull.from_fork}};
  }
  return line;
}

void add_surroundings(Store& store, const TriggerRecord& trigger, const Viewer& viewer,
                      Json& line) {
  if (const auto brief = store.find<BriefRecord>(BriefId{trigger.id.value()});
      brief && !brief->brief.notes.empty()) {
    line["context"] = describe_brief(*brief, trigger.item, surrounding_bytes);
  } else {
    for (const auto& earlier : store.latest_triggers(trigger.thread, nearby_triggers, trigger.id)) {
      line["earlier"].push_back(sketch_trigger(earlier));
    }
  }
  put_tickets(store, trigger.thread, viewer, line);
}

Json describe_brief(const BriefRecord& record, const std::string& except_item, std::size_t room) {
  return describe_notes(record.id, record.brief.title, record.brief.notes, except_item, room);
}

Json page_of_brief(const BriefRecord& record, std::size_t room, std::size_t offset) {
  // One JSON line for each note, so that no text can pose as another author's.
  std::string text;
  bool untrusted = false;
  const auto add = [&](const std::string& title, const std::vector<Note>& notes) {
    for (const Note& note : notes) {
      Json line = sketch_note(note, note.text.size());
      if (&note == notes.data()) line["title"] = title;
      text += input_line(line) + "\n";
      untrusted |= is_untrusted(note.role);
    }
  };
  add(record.brief.title, record.brief.notes);
  for (const LinkedThread& linked : record.brief.linked) add(linked.title, linked.notes);
  Json page{
      {"type", "brief"}, {"id", record.id.str()}, {"trigger", TriggerId{record.id.value()}.str()}};
  if (untrusted) page["untrusted"] = "in part";
  put_page(page, text, offset, room);
  return page;
}

Json describe_thread(Store& store, const ThreadRecord& thread, const Viewer& viewer,
                     TriggerId before) {
  Json object = sketch_thread(thread);
  object["type"] = "thread";
  object["text"] = clip(thread.title, 300);
  // Whoever opened the thread wrote its title.
  if (!thread.title.empty()) object["untrusted"] = true;
  put(object, "repository", thread.repository);
  const auto triggers = store.latest_triggers(thread.id, triggers_per_page, before);
  for (const TriggerRecord& trigger : triggers)
    object["triggers"].push_back(sketch_trigger(trigger));
  if (triggers.size() == triggers_per_page) {
    object["more"] =
        fmt::format("earlier triggers: read this id with offset {}", triggers.front().id.value());
  }
  put_tickets(store, thread.id, viewer, object);
  return object;
}

}  // namespace superagent::engine
