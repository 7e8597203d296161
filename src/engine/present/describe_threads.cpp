// What people wrote: triggers and threads.
#include <fmt/core.h>

#include <algorithm>

#include "present/describe.hpp"
#include "present/describe_briefs.hpp"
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

void put_tickets(Store& store, ThreadId thread, const Viewer& viewer, Json& object) {
  for (const Ticket& ticket : store.latest_tickets_of(thread, nearby_tickets)) {
    if (viewer.may_read(ticket.audience)) object["tickets"].push_back(sketch_ticket(ticket));
  }
}

// A hunk ends at the line that was commented on. Whole lines, or else that line's last words.
std::string end_of_hunk(std::string_view hunk, std::size_t room) {
  if (hunk.size() <= room) return std::string{hunk};
  const auto end = tail(hunk, room);
  if (const auto cut = end.find('\n'); cut != end.npos && cut + 1 < end.size())
    return std::string{end.substr(cut + 1)};
  const auto space = end.find(' ');
  return fmt::format("…{}", space == end.npos ? end : end.substr(space));
}

}  // namespace

bool is_untrusted(Role role) { return role != Role::allowed && role != Role::self; }

void put_sender(Json& object, const std::string& sender, Role role) {
  object["sender"] = role == Role::self ? "you" : clip(sender, 100);
  if (is_untrusted(role)) object["untrusted"] = true;
}

void put_place(Json& object, const InlineComment& place, std::size_t room) {
  object["path"] = place.path;
  if (place.line != 0) object["line"] = place.line;
  if (place.start_line != 0) object["start_line"] = place.start_line;
  if (place.old_side) object["side"] = "before the change";
  if (place.outdated) object["outdated"] = true;
  put(object, "hunk", end_of_hunk(place.hunk, std::min(hunk_bytes, room)));
}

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
  Json object{{"id", comment_id(review.id, index)}};
  put_place(object, comment, room);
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
  add_review_threads(brief->brief, trigger, room, line);
  add_attachments(*brief, trigger, true, room, line);
  for (const LinkedThread& linked : brief->brief.linked) {
    Json object = describe_linked(brief->id, linked, room / brief->brief.linked.size());
    const auto other = store.get<ThreadRecord>(linked.thread);
    object.update({{"thread", other.id.str()},
                   {"url", other.url.empty() ? other.key : other.url},
                   {"repository", other.repository}});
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
    if (!brief->brief.red_checks.empty()) line["pull_request"]["checks"] = "red";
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
