#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "superagent/domain/trigger.hpp"

namespace superagent::chat {

// A thread of a chat, or with no `root` the chat itself.
struct Place {
  std::string chat;
  std::string root;
};

enum class Author { person, bot, self };

struct File {
  std::string name;
  std::string source;     // For Service::download.
  std::int64_t size = 0;  // Zero if the service does not say.
};

// Stands in a message's text for each of its files.
inline constexpr std::string_view file_mark = "[file: ";

struct Message {
  std::string id;
  Place place;  // The root is empty unless this is a reply.
  bool direct = false;
  std::string sender;
  Author author = Author::person;
  std::string text;
  std::string words;  // The text less its mentions of the agent.
  Addressee addressee = Addressee::nobody;
  std::string url;
  Time created_at{};
  Time changed_at{};
  Time replied_at{};   // Of its latest reply; Time::max() if the service does not say when.
  std::string marker;  // Of our own post, where the service keeps one.
  std::vector<File> files;

  // These build `text`, `words` and `addressee`.
  void add_text(std::string_view piece);
  void add_mention(std::string_view name, bool is_agent);
  void add_file(File file);
};

using Messages = std::vector<Message>;

// Oldest first.
void sort_by_time(Messages& messages);

// Whether `text` could be a service's id, and so is safe in a key or an address.
bool is_id(std::string_view text);

}  // namespace superagent::chat
