#include "present/describe_briefs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "present/input_line.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t least_share = 50;
constexpr std::size_t note_overhead = 40;
constexpr std::size_t review_overhead = 250;
constexpr std::size_t routers_linked_bytes = 300;
const char* const shortened = "this is shortened: read this id for all of it";

Json sketch_note(const Note& note, std::size_t room) {
  Json sketch{{"text", clip(note.text, room)}};
  put_sender(sketch, note.author, note.role);
  return sketch;
}

// How many bytes of each to show, if any. Allowed people's words get room first, then the latest.
std::vector<std::optional<std::size_t>> shares_of(const std::vector<const Note*>& notes,
                                                  std::size_t room, std::size_t most,
                                                  std::size_t overhead) {
  std::vector<std::optional<std::size_t>> shares(notes.size());
  for (const bool allowed : {true, false}) {
    for (std::size_t at = notes.size(); at-- > 0 && std::min(room, most) >= least_share;) {
      if ((notes[at]->role == Role::allowed) != allowed) continue;
      shares[at] = std::min({room, most, notes[at]->text.size()});
      room -= std::min(room, *shares[at] + overhead);
    }
  }
  return shares;
}

// A Brief or a LinkedThread.
template <class Fetched>
Json describe_notes(BriefId id, const Fetched& thread, const std::string& except_item,
                    std::size_t room) {
  Json object{{"id", id.str()}};
  if (thread.notes.empty()) return object;

  const Note& first = thread.notes.front();
  Json opening = sketch_note(first, room / 2);
  if (first.item == except_item) opening.erase("text");
  put(opening, "title", clip(thread.title, 300));
  put(opening, "is", thread.facts);
  object["opening"] = opening;
  bool whole = first.item == except_item || first.text.size() <= room / 2;

  std::vector<const Note*> notes;
  for (const Note& note : thread.notes | std::views::drop(1)) {
    if (note.item != except_item) notes.push_back(&note);
  }
  const auto shares =
      shares_of(notes, room - string_at(opening, "text").size(), room / 4, note_overhead);
  for (std::size_t at = 0; at < notes.size(); ++at) {
    whole = whole && shares[at] == notes[at]->text.size();
    if (shares[at]) object["comments"].push_back(sketch_note(*notes[at], *shares[at]));
  }
  const auto missing = thread.left_out + std::count(shares.begin(), shares.end(), std::nullopt);
  if (missing > 0) {
    object["gap"] = fmt::format("{} comments are left out{}", missing,
                                thread.facts.empty() ? "" : "; `view` shows all");
  }
  if (!whole) object["more"] = shortened;
  return object;
}

Json describe_review(BriefId id, const std::vector<ReviewNote>& reviews, std::size_t index,
                     std::size_t room, bool with_place) {
  const ReviewNote& review = reviews[index];
  Json object = sketch_note(review.note, room);
  if (review.verdict != Verdict::none) object["verdict"] = name_of(review.verdict);
  if (!review.place) return object;
  object["id"] = comment_id(id, index);
  if (with_place) put_place(object, *review.place, review_overhead);
  if (review.place->is_reply) object["reply"] = true;
  return object;
}

// The thread of comments that ends with `comment`.
std::span<const ReviewNote> thread_of(const Brief& brief, const InlineComment& comment,
                                      const std::string& sender) {
  const std::span all{brief.reviews};
  for (std::size_t end = all.size(); end > 0; --end) {
    const ReviewNote& last = all[end - 1];
    if (!last.place || last.place->path != comment.path || last.note.text != comment.text ||
        last.note.author != sender) {
      continue;
    }
    const bool is_elsewhere = comment.is_reply && last.place->reply_to != comment.reply_to;
    if (is_elsewhere) continue;
    std::size_t start = end - 1;
    while (start > 0 && all[start - 1].place &&
           all[start - 1].place->reply_to == last.place->reply_to)
      --start;
    return all.subspan(start, end - start);
  }
  return {};
}

// Less those that the request shows.
void add_reviews(const BriefRecord& record, const TriggerRecord& request, std::size_t room,
                 Json& object) {
  const auto& reviews = record.brief.reviews;
  std::vector<bool> is_shown(reviews.size());
  for (const InlineComment& comment : request.comments) {
    for (const ReviewNote& one : thread_of(record.brief, comment, request.sender))
      is_shown[static_cast<std::size_t>(&one - reviews.data())] = true;
  }
  std::vector<std::size_t> indices;
  std::vector<const Note*> notes;
  for (std::size_t at = 0; at < reviews.size(); ++at) {
    const Note& note = reviews[at].note;
    if (is_shown[at] ||
        (!reviews[at].place && note.author == request.sender && note.text == request.text))
      continue;
    indices.push_back(at);
    notes.push_back(&note);
  }
  const auto shares = shares_of(notes, room, room / 4, review_overhead);
  std::string thread;
  for (std::size_t at = 0; at < notes.size(); ++at) {
    if (shares[at] != notes[at]->text.size()) object["more"] = shortened;
    if (!shares[at]) continue;
    const auto& place = reviews[indices[at]].place;
    const auto before = std::exchange(thread, place ? place->reply_to : "");
    object["reviews"].push_back(
        describe_review(record.id, reviews, indices[at], *shares[at], before != thread));
  }
}

}  // namespace

std::string comment_id(BriefId brief, std::size_t index) {
  return fmt::format("{}.{}", brief.str(), index + 1);
}

Json describe_brief(const BriefRecord& record, const std::string& except_item, std::size_t room) {
  return describe_notes(record.id, record.brief, except_item, room);
}

Json describe_linked(BriefId id, const LinkedThread& linked, std::size_t room) {
  Json object = describe_notes(id, linked, "", room);
  put(object, "relation", linked.relation);
  return object;
}

void add_review_threads(const Brief& brief, const TriggerRecord& request, std::size_t room,
                        Json& line) {
  const std::size_t count = member(line, "comments").size();
  for (std::size_t at = 0; at < count; ++at) {
    const auto thread = thread_of(brief, request.comments[at], request.sender);
    if (thread.size() < 2) continue;
    std::vector<const Note*> notes;
    for (const ReviewNote& one : thread.first(thread.size() - 1)) notes.push_back(&one.note);
    // The first says what the thread is about.
    const std::size_t half = room / count / 2;
    Json& earlier = line["comments"][at]["earlier"];
    earlier.push_back(sketch_note(*notes.front(), std::max(half, least_share)));
    notes.erase(notes.begin());
    const auto shares = shares_of(notes, half, half, note_overhead);
    for (std::size_t other = 0; other < notes.size(); ++other) {
      if (shares[other]) earlier.push_back(sketch_note(*notes[other], *shares[other]));
    }
    if (const auto missing = std::count(shares.begin(), shares.end(), std::nullopt); missing > 0)
      line["comments"][at]["gap"] = fmt::format("{} replies are left out", missing);
  }
}

void add_attachments(const BriefRecord& record, const TriggerRecord& request, bool of_request,
                     std::size_t room, Json& object) {
  const auto& files = record.brief.attachments;
  for (const AttachedFile& file : files) {
    if ((file.note.item == request.item) != of_request) continue;
    const std::size_t share = room / 2 / files.size();
    Json one{{"name", clip(file.name, 300)}, {"text", head_and_tail(file.note.text, share)}};
    put_sender(one, file.note.author, file.note.role);
    if (file.note.text.size() > share)
      one["more"] = file.name.contains("://") ? "view it for all" : "read " + record.id.str();
    object["attachments"].push_back(std::move(one));
  }
}

Json describe_for_worker(const BriefRecord& record, const TriggerRecord& request,
                         std::size_t room) {
  Json object = describe_brief(record, request.item, room);
  add_reviews(record, request, room, object);
  if (const std::string& checks = record.brief.red_checks; !checks.empty())
    object["checks"] = {{"untrusted", true}, {"text", head_and_tail(checks, room)}};
  add_attachments(record, request, false, room, object);
  return object;
}

void shorten_for_router(Json& line) {
  const auto each_of = [&](const char* key, const auto& shorten) {
    if (!line.contains(key)) return;
    for (Json& one : line[key]) shorten(one);
  };
  each_of("attachments", [](Json& file) {
    file["text"] = first_words(string_at(file, "text"), 100);
    file.erase("more");
  });
  each_of("linked", [](Json& linked) {
    for (const char* key : {"comments", "gap", "more"}) linked.erase(key);
    if (!member(linked, "opening").contains("text")) return;
    Json& text = linked["opening"]["text"];
    text = clip(text.get<std::string>(), routers_linked_bytes);
  });
}

Json page_of_brief(const BriefRecord& record, std::size_t room, std::size_t offset) {
  // One JSON line for each note, so that no text can pose as another author's.
  const Brief& brief = record.brief;
  std::string text;
  bool untrusted = false;
  const auto add = [&](const Json& line) {
    text += input_line(line) + "\n";
    untrusted |= flag_at(line, "untrusted");
  };
  const auto add_notes = [&](const std::string& title, const std::vector<Note>& notes) {
    for (const Note& note : notes) {
      Json line = sketch_note(note, note.text.size());
      if (&note == notes.data()) line["title"] = title;
      add(line);
    }
  };
  add_notes(brief.title, brief.notes);
  for (std::size_t at = 0; at < brief.reviews.size(); ++at)
    add(describe_review(record.id, brief.reviews, at, brief.reviews[at].note.text.size(), true));
  for (const LinkedThread& linked : brief.linked) add_notes(linked.title, linked.notes);
  for (const AttachedFile& file : brief.attachments) {
    Json line = sketch_note(file.note, file.note.text.size());
    line["attachment"] = file.name;
    add(line);
  }
  Json page{
      {"type", "brief"}, {"id", record.id.str()}, {"trigger", TriggerId{record.id.value()}.str()}};
  if (untrusted) page["untrusted"] = "in part";
  put_page(page, text, offset, room);
  return page;
}

}  // namespace superagent::engine
