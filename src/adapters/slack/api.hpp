#pragma once

#include "superagent/adapters/chat/caller.hpp"
#include "superagent/adapters/slack/slack.hpp"

namespace superagent::slack {

// Slack's Web API. An answer that is not `ok` is an error.
class Api {
 public:
  Api(os::Loop& loop, os::HttpClient& http, Access access);

  void read(const std::string& method, const chat::Query& query, Done<Json> done);
  // The member `list` of all pages.
  void read_all(const std::string& method, const chat::Query& query, const std::string& list,
                Done<Json> done);
  void write(const std::string& method, const Json& body, Done<Json> done);
  // The same with the app-level token.
  void write_as_app(const std::string& method, Done<Json> done);

  // Of a file's `url_private`.
  void download(const std::string& url, std::size_t max_bytes, Done<std::string> done);

  Time now() const { return caller_.now(); }

 private:
  void send(const std::string& method, chat::Caller::Call call, bool as_app, Done<Json> done);

  Access access_;
  chat::Caller caller_;
};

}  // namespace superagent::slack
