#pragma once

#include "superagent/adapters/chat/chat.hpp"
#include "superagent/os/http_client.hpp"

namespace superagent::slack {

inline constexpr std::string_view source_name = "slack";

struct Access {
  std::string api_url;    // With no slash at its end.
  std::string app_token;  // "xapp-", for Socket Mode.
  std::string bot_token;  // "xoxb-", for all else.
};

std::unique_ptr<Source> make_slack(os::Loop& loop, os::HttpClient& http, Access access,
                                   chat::Options options);

}  // namespace superagent::slack
