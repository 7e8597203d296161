#include "superagent/adapters/feishu/feishu.hpp"

#include <fmt/core.h>

#include "api.hpp"
#include "connection.hpp"
#include "superagent/adapters/markup/markup.hpp"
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
    api_.read(path_of(place.root), {}, then(done, [=, this](const Json& answer) {
                const Json& items = member(member(answer, "data"), "items");
                read_topic(place, items.is_array() && !items.empty() ? items[0] : Json{}, since,
                           done);
              }));
  }

  void react(const Place& place, const std::string& id, Done<> done) override {
    api_.write("POST", path_of(id) + "/reactions", place.chat,
               {{"reaction_type", {{"emoji_type", "OnIt"}}}}, discarding(done));
  }

  void post(const Place& place, const Post& post, Done<std::string> done) override {
    Json body = body_of(post);
    body["uuid"] = tail(post.marker, max_uuid_size);
    const bool in_topic = !place.root.empty();
    body.update(in_topic ? Json{{"reply_in_thread", true}} : Json{{"receive_id", place.chat}});
    api_.write(
        "POST",
        in_topic ? path_of(place.root) + "/reply" : "/im/v1/messages?receive_id_type=chat_id",
        place.chat, body, then(done, [done](const Json& answer) {
          done(string_at(member(answer, "data"), "message_id"));
        }));
  }

  // A message cannot carry a marker. While its uuid lasts, sending again is safe; later, it is the
  // message of ours since the first try that has the same words.
  void find(const Place& place, const Post& post, std::optional<Time> tried_at,
            Done<std::optional<std::string>> done) override {
    // A try is noted before it is made.
    if (!tried_at) return loop_.post([done] { done(std::nullopt); });
    const Time since = *tried_at - clock_error;
    // The answer also tells the time by Feishu's clock.
    const auto conclude = [=, this](const Result<Messages>& messages) {
      if (now() - *tried_at < uuid_life) return done(std::nullopt);
      if (!messages) return done(std::unexpected{messages.error()});
      done(our_post(*messages, post, since));
    };
    place.root.empty() ? history(place.chat, since, conclude) : replies(place, since, conclude);
  }

  void edit(const Place& place, const std::string& id, const Post& post, Done<> done) override {
    api_.write("PUT", path_of(id), place.chat, body_of(post), discarding(done));
  }

 private:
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
    list({{"container_id_type", "thread"}, {"container_id", topic}}, since,
         then(done, with_opening));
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
};

}  // namespace

std::unique_ptr<Source> make_feishu(os::Loop& loop, os::HttpClient& http, const Access& access,
                                    chat::Options options) {
  return chat::make_source(loop, std::make_unique<Feishu>(loop, http, access), std::move(options));
}

}  // namespace superagent::feishu
