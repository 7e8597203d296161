#include "messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "superagent/adapters/chat/caller.hpp"
#include "superagent/adapters/markup/markup.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/url.hpp"

namespace superagent::slack {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view marker_name = "superagent_post";
constexpr std::size_t micro_digits = 6;

std::string unescaped(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 3> entities{
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}}};
  std::string plain;
  while (!text.empty()) {
    const auto* entity = std::ranges::find_if(
        entities, [&](const auto& one) { return text.starts_with(one.first); });
    plain += entity == entities.end() ? text.front() : entity->second;
    text.remove_prefix(entity == entities.end() ? 1 : entity->first.size());
  }
  return plain;
}

// Slack's text is plain but for "<target>" and "<target|label>".
template <class Plain, class Reference>
void scan(std::string_view text, Plain plain, Reference reference) {
  while (true) {
    const auto open = text.find('<');
    const auto close = text.find('>', open);
    if (close == npos) return plain(unescaped(text));
    plain(unescaped(text.substr(0, open)));
    const auto inside = text.substr(open + 1, close - open - 1);
    const auto bar = inside.find('|');
    reference(unescaped(inside.substr(0, bar)),
              bar == npos ? "" : unescaped(inside.substr(bar + 1)));
    text.remove_prefix(close + 1);
  }
}

void add_reference(chat::Message& message, const Workspace& workspace, const std::string& target,
                   const std::string& label) {
  const std::string id = target.substr(target.empty() ? 0 : 1);
  if (target.starts_with('@')) {
    const auto known = workspace.names.find(id);
    const auto& name = known == workspace.names.end() ? label : known->second;
    const bool is_agent = id == workspace.user_id || id == workspace.bot_id;
    // Senders go by their ids, so a name alone would not say who is meant.
    return message.add_mention(name.empty() ? id
                               : is_agent   ? name
                                            : name + " (" + id + ")",
                               is_agent);
  }
  if (target.starts_with('#')) return message.add_text("#" + (label.empty() ? id : label));
  if (target.starts_with('!')) return message.add_text(label.empty() ? "@" + id : label);
  if (label.empty()) return message.add_text(target);
  // Slack links a bare name such as "setup.py" by itself.
  const bool as_typed =
      target == label || target == "http://" + label || target == "mailto:" + label;
  message.add_text(as_typed ? label : label + " (" + target + ")");
}

void add_mrkdwn(chat::Message& message, const Workspace& workspace, const std::string& text) {
  scan(
      text, [&](const std::string& plain) { message.add_text(plain); },
      [&](const std::string& target, const std::string& label) {
        add_reference(message, workspace, target, label);
      });
}

std::string text_of_cell(const Json& cell) {
  std::string text = string_at(cell, "text");
  if (text.empty()) text = string_at(cell, "url");
  if (text.empty() && member(cell, "value").is_number()) text = dump_json(member(cell, "value"));
  for (const Json& element : member(cell, "elements")) text += text_of_cell(element);
  return text;
}

void add_tables(chat::Message& message, const Json& blocks) {
  for (const Json& block : blocks) {
    for (const Json& row : member(block, "rows")) {
      std::vector<std::string> cells;
      for (const Json& cell : row) cells.push_back(text_of_cell(cell));
      message.add_text("\n" + join(cells, " | "));
    }
  }
}

void add_attachments(chat::Message& message, const Workspace& workspace, const Json& json) {
  add_tables(message, member(json, "blocks"));
  for (const Json& attachment : member(json, "attachments")) {
    // A preview or a shared message is somebody else's text, which the sender cannot vouch for.
    const auto source = string_at(attachment, "from_url");
    if (flag_at(attachment, "is_share")) message.add_text("\n" + source);
    if (!source.empty()) continue;
    add_tables(message, member(attachment, "blocks"));
    if (message.author != chat::Author::bot) continue;
    for (const char* key : {"pretext", "title", "text"}) {
      const auto text = string_at(attachment, key);
      if (!text.empty()) add_mrkdwn(message, workspace, "\n" + text);
    }
  }
  for (const Json& file : member(json, "files")) {
    message.add_text("\n");
    message.add_file(
        {string_at(file, "name"), string_at(file, "url_private"), integer_at(file, "size")});
  }
}

chat::Author author_of(const Json& json, const Workspace& workspace) {
  const auto user = string_at(json, "user");
  const auto bot = string_at(json, "bot_id");
  if ((!bot.empty() && bot == workspace.bot_id) || (!user.empty() && user == workspace.user_id)) {
    return chat::Author::self;
  }
  const bool is_slack = user == "USLACK" || user == "USLACKBOT";
  return bot.empty() && !is_slack ? chat::Author::person : chat::Author::bot;
}

// Slack may drop metadata, and a long post has no block.
std::string marker_of(const Json& json) {
  for (const Json& block : member(json, "blocks")) {
    const auto id = string_at(block, "block_id");
    if (id.starts_with(marker_name)) return id.substr(marker_name.size());
  }
  return string_at(member(member(json, "metadata"), "event_payload"), "marker");
}

std::string permalink(const std::string& channel, std::string ts, const Workspace& workspace) {
  if (workspace.url.empty()) return {};
  std::erase(ts, '.');
  return workspace.url + "archives/" + channel + (ts.empty() ? "" : "/p" + ts);
}

}  // namespace

Json message_in(const Json& event) {
  const auto type = string_at(event, "type");
  if (type != "message" && type != "app_mention") return {};
  if (string_at(event, "subtype") != "message_changed") return event;
  // Only an edit that adds a mention can be a new request. Link previews change messages too.
  std::set<std::string> before;
  std::set<std::string> after;
  add_mentioned_users(member(event, "previous_message"), before);
  add_mentioned_users(member(event, "message"), after);
  return std::ranges::includes(before, after) ? Json{} : member(event, "message");
}

std::optional<chat::Message> message_of(const Json& json, const std::string& channel,
                                        const Workspace& workspace) {
  constexpr std::array spoken{"", "file_share", "thread_broadcast", "me_message", "bot_message"};
  chat::Message message{.id = string_at(json, "ts"),
                        .place = {channel, string_at(json, "thread_ts")},
                        .direct = channel.starts_with('D'),
                        .sender = string_at(json, "user"),
                        .author = author_of(json, workspace),
                        .marker = marker_of(json)};
  auto& root = message.place.root;
  if (root == message.id) root.clear();
  if (message.sender.empty()) message.sender = string_at(json, "bot_id");
  if (std::ranges::count(spoken, string_at(json, "subtype")) == 0 || !chat::is_id(message.id) ||
      !chat::is_id(channel) || !chat::is_id(message.sender) ||
      !(root.empty() || chat::is_id(root))) {
    return std::nullopt;
  }
  message.created_at = time_of(message.id);
  message.changed_at = time_of(string_at(member(json, "edited"), "ts"));
  message.replied_at = time_of(string_at(json, "latest_reply"));
  if (message.replied_at == Time{} && integer_at(json, "reply_count") > 0) {
    message.replied_at = Time::max();
  }
  message.url = permalink(channel, message.id, workspace);
  if (!root.empty() && !message.url.empty()) message.url += "?thread_ts=" + root;
  add_mrkdwn(message, workspace, string_at(json, "text"));
  add_attachments(message, workspace, json);
  if (string_at(json, "type") == "app_mention") message.addressee = Addressee::agent;
  return message;
}

void add_mentioned_users(const Json& message, std::set<std::string>& ids) {
  scan(
      string_at(message, "text"), [](const std::string&) {},
      [&](const std::string& target, const std::string&) {
        if (target.starts_with('@')) ids.insert(target.substr(1));
      });
}

Time time_of(std::string_view ts) {
  std::uint32_t seconds = 0;
  const auto* end = std::from_chars(ts.begin(), ts.end(), seconds).ptr;
  const auto fraction = std::string{std::min(end + 1, ts.end()), ts.end()} + "000";
  unsigned millis = 0;
  std::from_chars(fraction.data(), fraction.data() + 3, millis);
  return Time{std::chrono::seconds{seconds} + Duration{millis}};
}

std::string ts_of(Time time) {
  const auto millis = std::max<std::int64_t>(time.time_since_epoch().count(), 0);
  return fmt::format("{}.{:03}000", millis / 1000, millis % 1000);
}

std::string url_of(const chat::Place& place, const Workspace& workspace) {
  return permalink(place.chat, place.root, workspace);
}

std::optional<chat::Place> place_at(const std::string& url, const Workspace& workspace) {
  const auto parsed = os::parse_url(url);
  const bool is_ours = !workspace.url.empty() && url.starts_with(workspace.url);
  if (!parsed || !(is_ours || parsed->host.name.ends_with(".slack.com"))) return std::nullopt;
  const auto path = split(parsed->target.substr(0, parsed->target.find_first_of("?#")), '/');
  if (path.size() < 2 || path.size() > 3 || path[0] != "archives") return std::nullopt;
  chat::Place place{path[1], chat::parameter_of(url, "thread_ts")};
  if (path.size() == 2 || !place.root.empty()) return place;
  if (!path[2].starts_with('p') || path[2].size() <= 1 + micro_digits) return std::nullopt;
  place.root = path[2].substr(1);
  place.root.insert(place.root.size() - micro_digits, ".");
  return place;
}

bool shows(const chat::Message& message, const std::string& markdown, const Workspace& workspace) {
  chat::Message post;
  add_mrkdwn(post, workspace, markup::to_slack(markdown));
  return trim(post.text) == trim(message.text);
}

std::string own_id_in(const Json& payload) {
  for (const Json& each : member(payload, "authorizations")) {
    // Otherwise it is the person who installed the app.
    if (member(each, "is_bot") != false) return string_at(each, "user_id");
  }
  const Json& event = member(payload, "event");
  std::set<std::string> mentioned;
  if (string_at(event, "type") == "app_mention") add_mentioned_users(event, mentioned);
  return mentioned.size() == 1 ? *mentioned.begin() : "";
}

Json body_of(const std::string& markdown, const std::string& marker) {
  const auto text = markup::to_slack(markdown);
  Json body{{"text", text},
            {"parse", "none"},
            {"blocks", Json::array()},
            {"metadata", {{"event_type", marker_name}, {"event_payload", {{"marker", marker}}}}}};
  if (text.empty() || text.size() > max_section_bytes) return body;
  // Without `verbatim`, Slack would turn names in a block into mentions.
  body["blocks"].push_back({{"type", "section"},
                            {"block_id", std::string{marker_name} + marker},
                            {"expand", true},
                            {"text", {{"type", "mrkdwn"}, {"text", text}, {"verbatim", true}}}});
  return body;
}

}  // namespace superagent::slack
