#include "messages.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>

#include "superagent/adapters/markup/markup.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::feishu {
namespace {

struct Mention {
  std::string name;
  bool is_agent = false;
};
using Mentions = std::map<std::string, Mention, std::less<>>;  // By placeholder, and by id.

bool is_bot(const std::string& id, const Bot& bot) {
  return !id.empty() && (id == bot.open_id || id == bot.app_id);
}

// An event has all of a user's ids, and history only the one.
std::string id_at(const Json& object, std::string_view key) {
  const Json& id = member(object, key);
  return id.is_string() ? id.get<std::string>() : string_at(id, "open_id");
}

Time time_at(const Json& object, std::string_view key) {
  const auto text = string_at(object, key).substr(0, 15);
  std::int64_t millis = 0;
  std::from_chars(text.data(), text.data() + text.size(), millis);
  return Time{Duration{millis}};
}

Mentions mentions_of(const Json& json, const Bot& bot) {
  Mentions mentions;
  for (const Json& one : member(json, "mentions")) {
    const auto id = id_at(one, "id");
    const auto name = first_words(string_at(one, "name"), 80);
    // Senders go by their ids, so a name alone would not say who is meant.
    const Mention mention{is_bot(id, bot) ? name : name + " (" + id + ")", is_bot(id, bot)};
    mentions[string_at(one, "key")] = mentions[id] = mention;
  }
  return mentions;
}

void add_plain(chat::Message& message, std::string_view text, const Mentions& mentions) {
  constexpr std::string_view start = "@_user_";
  for (auto at = text.find(start); at != text.npos; at = text.find(start)) {
    const auto end = std::min(text.find_first_not_of("0123456789", at + start.size()), text.size());
    const auto found = mentions.find(text.substr(at, end - at));
    message.add_text(text.substr(0, found == mentions.end() ? end : at));
    if (found != mentions.end()) message.add_mention(found->second.name, found->second.is_agent);
    text.remove_prefix(end);
  }
  message.add_text(text);
}

// `type` is "image" or "file".
void add_file(chat::Message& message, const std::string& type, const Json& content) {
  const auto key = string_at(content, type + "_key");
  const auto name = string_at(content, "file_name");
  message.add_file({name.empty() ? type : name, chat::is_id(key) ? key + "?type=" + type : ""});
}

void add_element(chat::Message& message, const Json& element, const Mentions& mentions) {
  const auto tag = string_at(element, "tag");
  const auto text = string_at(element, "text");
  const auto link = string_at(element, "href");
  if (tag == "at") {
    const auto found = mentions.find(string_at(element, "user_id"));
    if (found == mentions.end()) return message.add_text("@" + string_at(element, "user_name"));
    return message.add_mention(found->second.name, found->second.is_agent);
  }
  if (tag == "code_block") return message.add_text("```\n" + text + "\n```");
  if (tag == "img") return add_file(message, "image", element);
  if (tag == "media") return message.add_text("[video, not read]");
  message.add_text(link.empty() || link == text ? text : text + " (" + link + ")");
}

// A post's or a card's. What we send has a language around it; what we receive has not.
void add_rich(chat::Message& message, const Json& content, const Mentions& mentions) {
  const Json& post = content.contains("zh_cn") ? content["zh_cn"] : content;
  if (const auto title = string_at(post, "title"); !title.empty()) message.add_text(title + "\n");
  for (const Json& row : member(post, post.contains("content") ? "content" : "elements")) {
    for (const Json& element : row) add_element(message, element, mentions);
    message.add_text("\n");
  }
}

void add_content(chat::Message& message, const std::string& type, const Json& content,
                 const Mentions& mentions) {
  if (type == "text") return add_plain(message, string_at(content, "text"), mentions);
  if (type == "post" || type == "interactive") return add_rich(message, content, mentions);
  if (type == "image" || type == "file") return add_file(message, type, content);
  const auto name = first_words(string_at(content, "file_name"), 200);
  message.add_text("[" + first_words(type, 40) + ", not read" + (name.empty() ? "" : ": " + name) +
                   "]");
}

std::optional<chat::Message> message_of(const Json& json, const Json& sender,
                                        const std::string& sender_id, const std::string& type,
                                        const std::string& content, const Bot& bot) {
  chat::Message message{.id = string_at(json, "message_id"),
                        .place = {string_at(json, "chat_id"), string_at(json, "root_id")},
                        .direct = string_at(json, "chat_type") == "p2p",
                        .sender = sender_id,
                        .created_at = time_at(json, "create_time")};
  auto& [chat, root] = message.place;
  if (root == message.id) root.clear();
  if (type == "system" || flag_at(json, "deleted") || !chat::is_id(message.id) ||
      !chat::is_id(chat) || !chat::is_id(sender_id) || !(root.empty() || chat::is_id(root))) {
    return std::nullopt;
  }
  if (string_at(sender, "sender_type") != "user") message.author = chat::Author::bot;
  if (is_bot(sender_id, bot)) message.author = chat::Author::self;
  if (flag_at(json, "updated")) message.changed_at = time_at(json, "update_time");
  if (!string_at(json, "thread_id").empty()) message.replied_at = Time::max();
  message.url = "https://" + bot.link_host + "/client/chat/open?openChatId=" + chat;
  add_content(message, type, parse_json(content), mentions_of(json, bot));
  return message;
}

std::string squeezed(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return std::isspace(byte); });
  return text;
}

}  // namespace

std::optional<chat::Message> message_of_event(const Json& event, const Bot& bot) {
  if (string_at(member(event, "header"), "event_type") != "im.message.receive_v1") return {};
  const Json& json = member(member(event, "event"), "message");
  const Json& sender = member(member(event, "event"), "sender");
  return message_of(json, sender, id_at(sender, "sender_id"), string_at(json, "message_type"),
                    string_at(json, "content"), bot);
}

std::optional<chat::Message> message_of_item(const Json& item, const Bot& bot) {
  const Json& sender = member(item, "sender");
  return message_of(item, sender, id_at(sender, "id"), string_at(item, "msg_type"),
                    string_at(member(item, "body"), "content"), bot);
}

bool shows(const chat::Message& message, const std::string& markdown) {
  chat::Message post;
  add_rich(post, parse_json(markup::to_feishu(markdown)), {});
  return squeezed(post.text) == squeezed(message.text);
}

}  // namespace superagent::feishu
