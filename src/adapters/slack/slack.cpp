#include "superagent/adapters/slack/slack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "directory.hpp"
#include "superagent/adapters/chat/service.hpp"
#include "superagent/adapters/markup/markup.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"

namespace superagent::slack {
namespace {

using chat::Messages;
using chat::Place;

// How far back a post outside any thread is looked for.
constexpr Duration search_depth = 7 * 24h;
constexpr Duration clock_error = 10s;
constexpr std::size_t remembered_posts = 200;
const std::string user_cursor = "slack/user_id";
const std::string bot_cursor = "slack/bot_id";

void on_disconnect(const chat::Line& line, const std::string& reason) {
  if (reason == "link_disabled") {
    return line.give_up({ErrorKind::needs_operator, "Socket Mode is switched off for the app.",
                         "Switch it on in the app's settings."});
  }
  if (reason != "too_many_websockets") return line.renew();
  line.give_up({ErrorKind::needs_operator, "The app has too many connections to Slack.",
                "Give each daemon an app of its own."});
}

class Slack final : public chat::Service {
 public:
  Slack(os::Loop& loop, os::HttpClient& http, Access access)
      : api_{loop, http, std::move(access)}, directory_{loop, api_, workspace_} {}

  std::string name() const override { return std::string{source_name}; }
  Time now() const override { return api_.now(); }
  Duration thread_lookback() const override { return 7 * 24h; }

  std::optional<Place> place_at(const std::string& url) const override {
    return slack::place_at(url, workspace_);
  }
  std::string url_of(const Place& place) const override { return slack::url_of(place, workspace_); }

  // Past a block's limit the marker would be lost, and soon after Slack splits the text by itself.
  bool fits(const std::string& text) const override {
    return markup::to_slack(text).size() <= max_section_bytes;
  }

  void start(Intake& intake) override {
    intake_ = &intake;
    workspace_.user_id = intake.cursor(user_cursor).value_or("");
    workspace_.bot_id = intake.cursor(bot_cursor).value_or("");
  }

  void sign_in(Done<std::string> done) override {
    api_.read("auth.test", {}, [this, done](const Result<Json>& self) {
      if (self) return done(take_identity(*self));
      if (self.error().kind != ErrorKind::permanent) return done(std::unexpected{self.error()});
      done(self.error().cause + " Events will tell who the agent is.");
    });
  }

  void endpoint(Done<chat::Endpoint> done) override {
    const auto begin = [this](const chat::Line& line) -> chat::FrameReader {
      return std::bind_front(&Slack::read_envelope, this, line);
    };
    api_.write_as_app("apps.connections.open", then(done, [done, begin](const Json& answer) {
                        done(chat::Endpoint{string_at(answer, "url"), begin});
                      }));
  }

  void direct_chats(Done<std::vector<std::string>> done) override {
    api_.read_all("users.conversations", {{"types", "im"}}, "channels",
                  then(done, [done](const Json& channels) {
                    std::vector<std::string> ids;
                    for (const Json& channel : channels) {
                      const auto id = string_at(channel, "id");
                      if (id.starts_with('D') && !flag_at(channel, "is_user_deleted") &&
                          string_at(channel, "user") != "USLACKBOT") {
                        ids.push_back(id);
                      }
                    }
                    done(ids);
                  }));
  }

  void history(const std::string& chat, Time since, Done<Messages> done) override {
    list("conversations.history", {chat}, since, done);
  }

  void replies(const Place& place, Time since, Done<Messages> done) override {
    list("conversations.replies", place, since, done);
  }

  void download(const std::string&, const chat::File& file, std::size_t max_bytes,
                Done<std::string> done) override {
    api_.download(file.source, max_bytes, std::move(done));
  }

  void react(const Place& place, const std::string& id, Done<> done) override {
    api_.write("reactions.add", {{"channel", place.chat}, {"timestamp", id}, {"name", "eyes"}},
               discarding(done));
  }

  void post(const Place& place, const Post& post, Done<std::string> done) override {
    Json body = body_of(post.text, post.marker);
    // Slack would fetch an address in a preview, and so carry out whatever a model wrote into it.
    body.update({{"channel", place.chat}, {"unfurl_links", false}, {"unfurl_media", false}});
    if (!place.root.empty()) body["thread_ts"] = place.root;
    api_.write("chat.postMessage", body, then(done, [this, done](const Json& answer) {
                 const Json& message = member(answer, "message");
                 learn(workspace_.user_id, user_cursor, string_at(message, "user"));
                 learn(workspace_.bot_id, bot_cursor, string_at(message, "bot_id"));
                 done(claim(string_at(answer, "ts")));
               }));
  }

  void find(const Place& place, const Post& post, std::optional<Time> first_try,
            Done<std::optional<std::string>> done) override {
    const auto search = then(done, [=, this](const Messages& messages) {
      for (const chat::Message& one : messages) {
        if (is_post(one, post, first_try)) return done(claim(one.id));
      }
      done(std::nullopt);
    });
    if (place.root.empty()) return history(place.chat, now() - search_depth, search);
    replies(place, Time{}, search);
  }

  void edit(const Place& place, const std::string& id, const Post& post, Done<> done) override {
    Json body = body_of(post.text, post.marker);
    body.update({{"channel", place.chat}, {"ts", id}});
    api_.write("chat.update", body, discarding(done));
  }

 private:
  std::string take_identity(const Json& self) {
    const auto user = string_at(self, "user");
    workspace_.url = string_at(self, "url");
    if (!workspace_.url.empty() && !workspace_.url.ends_with('/')) workspace_.url += '/';
    if (const auto id = string_at(self, "user_id"); !id.empty()) {
      workspace_.user_id = id;
      workspace_.names[id] = user;
    }
    if (const auto id = string_at(self, "bot_id"); !id.empty()) workspace_.bot_id = id;
    return fmt::format("Signed in to {} as @{}.", string_at(self, "team"), user);
  }

  // What `auth.test` did not tell is kept, since history is read before the next run's first event.
  void learn(std::string& own, const std::string& cursor, const std::string& id) {
    if (!own.empty() || id.empty()) return;
    own = id;
    intake_->receive({.cursors = {{cursor, id}}}, [](const Result<Tally>&) {});
  }

  // So that it is not taken for a later post with the same words.
  std::string claim(const std::string& id) {
    claimed_.push_back(id);
    if (claimed_.size() > remembered_posts) claimed_.pop_front();
    return id;
  }

  bool is_post(const chat::Message& message, const Post& post,
               std::optional<Time> first_try) const {
    const bool may_be_ours = message.author == chat::Author::self ||
                             (message.author == chat::Author::bot && workspace_.bot_id.empty());
    if (!may_be_ours) return false;
    if (!message.marker.empty()) return message.marker == post.marker;
    return first_try && message.created_at >= *first_try - clock_error &&
           std::ranges::count(claimed_, message.id) == 0 && shows(message, post.text, workspace_);
  }

  void read_envelope(const chat::Line& line, const std::string& frame) {
    const Json envelope = parse_json(frame);
    if (string_at(envelope, "type") == "disconnect") {
      return on_disconnect(line, string_at(envelope, "reason"));
    }
    const auto id = string_at(envelope, "envelope_id");
    if (id.empty()) return;
    const auto acknowledge = [send = line.send, id] {
      send(os::WebSocket::Kind::text, dump_json({{"envelope_id", id}}));
    };
    const Json& payload = member(envelope, "payload");
    learn(workspace_.user_id, user_cursor, own_id_in(payload));
    const Json& event = member(payload, "event");
    read_messages(Json::array({message_in(event)}), string_at(event, "channel"),
                  [deliver = line.deliver, acknowledge](Messages messages) {
                    if (messages.empty()) return acknowledge();
                    deliver(std::move(messages.front()), acknowledge);
                  });
  }

  void list(const std::string& method, const Place& place, Time since, const Done<Messages>& done) {
    // `oldest` itself is left out.
    const chat::Query query{{"channel", place.chat},
                            {"ts", place.root},
                            {"oldest", since == Time{} ? "" : ts_of(since - 1ms)},
                            {"include_all_metadata", "true"}};
    api_.read_all(method, query, "messages", then(done, [this, place, done](Json all) {
                    read_messages(std::move(all), place.chat, done);
                  }));
  }

  void read_messages(Json all, const std::string& channel, std::function<void(Messages)> next) {
    std::set<std::string> mentioned;
    for (const Json& one : all) add_mentioned_users(one, mentioned);
    directory_.learn(mentioned, [this, all = std::move(all), channel, next = std::move(next)] {
      Messages messages;
      for (const Json& one : all) {
        if (auto message = message_of(one, channel, workspace_)) messages.push_back(*message);
      }
      next(std::move(messages));
    });
  }

  Api api_;
  Workspace workspace_;
  Directory directory_;
  Intake* intake_ = nullptr;
  std::deque<std::string> claimed_;
};

}  // namespace

std::unique_ptr<Source> make_slack(os::Loop& loop, os::HttpClient& http, Access access,
                                   chat::Options options) {
  return chat::make_source(loop, std::make_unique<Slack>(loop, http, std::move(access)),
                           std::move(options));
}

}  // namespace superagent::slack
