#include "rooms.hpp"

#include <algorithm>

#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::chat {
namespace {

constexpr std::string_view direct_prefix = "direct/";
constexpr std::size_t max_short_text = 200;

Place parse_place(std::string_view key) {
  const auto slash = key.find('/');
  return {std::string{key.substr(0, slash)},
          slash == key.npos ? "" : std::string{key.substr(slash + 1)}};
}

}  // namespace

bool Rooms::is_listed(const std::string& chat) const {
  return std::ranges::count(options_.chats, chat) > 0;
}

Role Rooms::role_of(const std::string& sender, Author author) const {
  if (author != Author::person) return author == Author::self ? Role::self : Role::bot;
  const auto is_sender = [&](const std::string& id) { return equal_ignoring_case(id, sender); };
  return std::ranges::any_of(options_.allow, is_sender) ? Role::allowed : Role::stranger;
}

std::optional<Trigger> Rooms::trigger_of(const Message& message) const {
  const Place& place = message.place;
  // A direct chat's audience is its sender, so only that person's messages may name it.
  if (message.direct ? message.author != Author::person
                     : message.author == Author::self || !is_listed(place.chat)) {
    return std::nullopt;
  }
  const Note note = note_of(message);
  const bool addressed = message.direct || message.addressee == Addressee::agent;
  Trigger trigger{// An edit that adds the mention is a new trigger; no other edit is.
                  .key = request_key(message) + (addressed ? "" : "/overheard"),
                  .thread = team_thread({place.chat, place.root.empty() ? message.id : place.root}),
                  .kind = TriggerKind::message,
                  .sender = note.author,
                  .role = note.role,
                  .addressee = addressed ? Addressee::agent : message.addressee,
                  .text = note.text,
                  .item = note.item,
                  .version = note.version,
                  .url = message.url,
                  .at = note.changed_at};
  if (addressed && message.words.size() <= max_short_text) trigger.words = trim(message.words);
  if (message.direct) {
    trigger.thread = {.source = service_.name(),
                      .key = std::string{direct_prefix} + place.chat,
                      .audience = "person:" + service_.name() + ":" + message.sender};
  }
  return trigger;
}

Note Rooms::note_of(const Message& message) const {
  return {.item = message.id,
          .version = digest(message.text),
          .author = message.sender,
          .role = role_of(message.sender, message.author),
          .text = std::string{trim(message.text)},
          .created_at = message.created_at,
          .changed_at = std::max(message.created_at, message.changed_at)};
}

std::optional<Thread> Rooms::thread_at(const std::string& name) const {
  const auto prefix = service_.name() + ":";
  const auto place =
      name.starts_with(prefix) ? parse_place(name.substr(prefix.size())) : service_.place_at(name);
  if (!place || !is_listed(place->chat) || !(place->root.empty() || is_id(place->root))) {
    return std::nullopt;
  }
  return team_thread(*place);
}

Thread Rooms::team_thread(const Place& place) const {
  return {.source = service_.name(),
          .key = place.root.empty() ? place.chat : place.chat + "/" + place.root,
          .audience = std::string{team_audience},
          .url = service_.url_of(place)};
}

Place place_of(const Thread& thread) {
  const std::string_view key = thread.key;
  return parse_place(key.substr(key.starts_with(direct_prefix) ? direct_prefix.size() : 0));
}

std::string request_key(const Message& message) { return message.place.chat + "/" + message.id; }

std::string part_of(const Service& service, const std::string& chat) {
  return service.name() + " " + chat;
}

}  // namespace superagent::chat
