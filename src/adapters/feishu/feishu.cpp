#include "superagent/adapters/feishu/feishu.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "api.hpp"
#include "connection.hpp"
#include "superagent/adapters/markup/markup.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/url.hpp"

namespace superagent::feishu {
namespace {

using chat::Messages;
using chat::Place;

constexpr std::size_t max_uuid_size = 50;
// Feishu drops a repeated uuid for an hour. The rest is margin for a slow request.
constexpr Duration uuid_life = 50min;
constexpr Duration clock_error = 10s;
// Of Feishu's 30 KB, which counts the request around the text too.
constexpr std::size_t max_body_bytes = 28'000;
constexpr std::size_t remembered_topics = 10'000;
// A reply's: the group has no topics, or the message is an aggregated one.
const Codes no_topic{230071, 230072};
// A reply's: the message is recalled, deleted, hidden, about to expire or of the wrong type.
const Codes no_reply{230011, 230019, 230050, 230054, 230110, 230111};
// An edit's: the message has had its 20, or is too old.
const Codes no_more_edits{230072, 230075};

enum class SendMode { in_topic, as_reply, in_chat };

std::string path_of(const std::string& id) { return "/im/v1/messages/" + id; }

Json body_of(const Post& post) {
  return {{"msg_type", "post"}, {"content", markup::to_feishu(post.text)}};
}

std::optional<std::string> our_post(const Messages& messages, const Post& post, Time since) {
  for (const chat::Message& one : messages) {
    if (one.author == chat::Author::self && one.created_at >= since && shows(one, post.text)) {
      return one.id;
    }
  }
  return std::nullopt;
}

class Feishu final : public chat::Service {
 public:
  Feishu(os::Loop& loop, os::HttpClient& http, const Access& access)
      : loop_{loop},
        api_{loop, http, access},
        bot_{.app_id = access.app_id,
             .link_host = access.api_url.ends_with(".larksuite.com") ? "applink.larksuite.com"
                                                                     : "applink.feishu.cn"} {}

  std::string name() const override { return std::string{source_name}; }
  Time now() const override { return api_.now(); }
  // Each topic costs calls, since history does not say when it last had a reply.
  Duration thread_lookback() const override { return 24h; }

  std::optional<Place> place_at(const std::string& url) const override {
    const auto parsed = os::parse_url(url);
    if (!parsed || parsed->host.name != bot_.link_host) return std::nullopt;
    return Place{chat::parameter_of(url, "openChatId")};
  }
  std::string url_of(const Place&) const override { return {}; }

  bool fits(const std::string& text) const override {
    return dump_json(body_of({.text = text})).size() <= max_body_bytes;
  }

  void sign_in(Done<std::string> done) override {
    api_.read("/bot/v3/info", {}, then(done, [this, done](const Json& answer) {
                const Json& bot = member(answer, "bot");
                bot_.open_id = string_at(bot, "open_id");
                done(fmt::format("Signed in as @{}.", string_at(bot, "app_name")));
              }));
  }

  void endpoint(Done<chat::Endpoint> done) override {
    api_.endpoint(then(done, [this, done](const Json& answer) {
      done(endpoint_of(loop_, member(answer, "data"), bot_));
    }));
  }

  // Feishu lists only groups.
  void direct_chats(Done<std::vector<std::string>> done) override {
    loop_.post([done] { done(std::vector<std::string>{}); });
  }

  void history(const std::string& chat, Time since, Done<Messages> done) override {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(since).time_since_epoch().count();
    list({{"container_id_type", "chat"},
          {"container_id", chat},
          {"start_time", std::to_string(seconds)}},
         since, done);
  }

  void replies(const Place& place, Time since, Done<Messages> done) override {
    // Catching up needs no opening, and each call counts against a monthly quota.
    if (const auto topic = topics_.find({place.chat, place.root});
        topic != topics_.end() && since != Time{})
      return list_topic(topic->second, since, done);
    api_.read(path_of(place.root), {}, then(done, [=, this](const Json& answer) {
                const Json& items = member(member(answer, "data"), "items");
                read_topic(place, items.is_array() && !items.empty() ? items[0] : Json{}, since,
                           done);
              }));
  }

  void download(const std::string& id, const chat::File& file, std::size_t max_bytes,
                Done<std::string> done) override {
    api_.download(path_of(id) + "/resources/" + file.source, max_bytes, std::move(done));
  }

  void react(const Place& place, const std::string& id, Done<> done) override {
    api_.write("POST", path_of(id) + "/reactions", place.chat,
               {{"reaction_type", {{"emoji_type", "OnIt"}}}}, discarding(done));
  }

  void post(const Place& place, const Post& post, Done<std::string> done) override {
    send(place, post, place.root.empty() ? SendMode::in_chat : SendMode::in_topic, done);
  }

  // A message cannot carry a marker. While its uuid lasts, sending again is safe; later, it is the
  // message of ours since the first try that has the same words.
  void find(const Place& place, const Post& post, std::optional<Time> tried_at,
            Done<std::optional<std::string>> done) override {
    // A try is noted before it is made.
    if (!tried_at) return loop_.post([done] { done(std::nullopt); });
    const Time since = *tried_at - clock_error;
    // The answer also tells the time by Feishu's clock.
    const auto conclude = [=, this](Result<Messages> messages) {
      if (now() - *tried_at < uuid_life) return done(std::nullopt);
      if (!messages) return done(std::unexpected{messages.error()});
      std::erase_if(*messages, [&](const chat::Message& one) {
        return !one.place.root.empty() && !place.root.empty() && one.place.root != place.root;
      });
      done(our_post(*messages, post, since));
    };
    if (place.root.empty()) return history(place.chat, since, conclude);
    replies(place, since, [=, this](const Result<Messages>& topic) {
      if (topic ? our_post(*topic, post, since).has_value()
                : topic.error().kind != ErrorKind::permanent)
        return conclude(topic);
      // The topic may have refused it.
      history(place.chat, since, conclude);
    });
  }

  // What cannot be shown by an edit goes into a new message, which takes the later edits.
  void edit(const Place& place, const std::string& id, const Post& post, Done<> done) override {
    const std::string current = successors_.contains(id) ? successors_.at(id) : id;
    const auto succeed = then(done, [this, id, done](const std::string& next) {
      successors_[id] = next;
      done({});
    });
    api_.write("PUT", path_of(current), place.chat, body_of(post), no_more_edits,
               then(done, [=, this](const Json& answer) {
                 if (!has_code(answer, no_more_edits)) return done({});
                 this->post(place, {digest(current + post.text), post.text}, succeed);
               }));
  }

 private:
  // All modes share one uuid, so that a repeat which takes another mode is dropped too.
  void send(const Place& place, const Post& post, SendMode mode, const Done<std::string>& done) {
    Json body = body_of(post);
    body["uuid"] = tail(post.marker, max_uuid_size);
    std::string path = path_of(place.root) + "/reply";
    Codes foreseen = no_reply;
    if (mode == SendMode::in_topic) {
      body["reply_in_thread"] = true;
      foreseen.insert(foreseen.end(), no_topic.begin(), no_topic.end());
    } else if (mode == SendMode::in_chat) {
      body["receive_id"] = place.chat;
      path = "/im/v1/messages?receive_id_type=chat_id";
      foreseen.clear();
    }
    api_.write("POST", path, place.chat, body, foreseen, then(done, [=, this](const Json& answer) {
                 if (has_code(answer, no_topic)) return send(place, post, SendMode::as_reply, done);
                 if (has_code(answer, no_reply)) return send(place, post, SendMode::in_chat, done);
                 done(string_at(member(answer, "data"), "message_id"));
               }));
  }

  void read_topic(const Place& place, const Json& root, Time since, const Done<Messages>& done) {
    const auto opening = message_of_item(root, bot_);
    // The id may come from an address that someone typed.
    if (string_at(root, "chat_id") != place.chat) return done(refuse("There is no such topic."));
    const auto with_opening = [opening, done](Messages messages) {
      if (!opening) return done(std::move(messages));
      std::erase_if(messages, [&](const chat::Message& one) { return one.id == opening->id; });
      messages.push_back(*opening);
      done(std::move(messages));
    };
    const auto topic = string_at(root, "thread_id");
    if (topic.empty()) return with_opening({});
    if (topics_.size() == remembered_topics) topics_.clear();
    topics_[{place.chat, place.root}] = topic;
    list_topic(topic, since, then(done, with_opening));
  }

  void list_topic(const std::string& topic, Time since, const Done<Messages>& done) {
    list({{"container_id_type", "thread"}, {"container_id", topic}}, since, done);
  }

  // Newest first, down to `since`: a topic cannot be asked for by time.
  void list(const chat::Query& query, Time since, const Done<Messages>& done) {
    const auto fetch = [this, query](const std::string& token, Done<Json> page) {
      auto paged = query;
      paged.insert({{"sort_type", "ByCreateTimeDesc"}, {"page_size", "50"}, {"page_token", token}});
      api_.read("/im/v1/messages", paged, std::move(page));
    };
    const auto page = [](const Json& answer) {
      const Json& data = member(answer, "data");
      return chat::Page{member(data, "items"),
                        flag_at(data, "has_more") ? string_at(data, "page_token") : ""};
    };
    const auto is_recent = [this, since](const Json& item) {
      const auto message = message_of_item(item, bot_);
      return !message || message->created_at >= since;
    };
    chat::read_all({fetch, page, is_recent}, then(done, [this, done](const Json& items) {
                     Messages messages;
                     for (const Json& item : items) {
                       if (auto message = message_of_item(item, bot_)) messages.push_back(*message);
                     }
                     done(std::move(messages));
                   }));
  }

  os::Loop& loop_;
  Api api_;
  Bot bot_;
  std::map<std::pair<std::string, std::string>, std::string> topics_;  // By chat and root.
  std::map<std::string, std::string> successors_;  // Of messages that take no more edits.
};

}  // namespace

std::unique_ptr<Source> make_feishu(os::Loop& loop, os::HttpClient& http, const Access& access,
                                    chat::Options options) {
  return chat::make_source(loop, std::make_unique<Feishu>(loop, http, access), std::move(options));
}

}  // namespace superagent::feishu
