#include "superagent/adapters/chat/message.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "superagent/base/text.hpp"

namespace superagent::chat {

void Message::add_text(std::string_view piece) {
  text += piece;
  words += piece;
}

void Message::add_mention(std::string_view name, bool is_agent) {
  const auto mention = "@" + std::string{name};
  text += mention;
  if (!is_agent) words += mention;
  if (addressee != Addressee::agent) addressee = is_agent ? Addressee::agent : Addressee::others;
}

void Message::add_file(File file) {
  file.name = first_words(file.name, 200);
  add_text(std::string{file_mark} + file.name + "]");
  files.push_back(std::move(file));
}

void sort_by_time(Messages& messages) {
  std::ranges::sort(messages, {},
                    [](const Message& one) { return std::tie(one.created_at, one.id); });
}

bool is_id(std::string_view text) {
  return !text.empty() && text.size() <= 100 && text.front() != '.' &&
         std::ranges::all_of(text, [](unsigned char letter) {
           return std::isalnum(letter) || letter == '_' || letter == '-' || letter == '.';
         });
}

}  // namespace superagent::chat
