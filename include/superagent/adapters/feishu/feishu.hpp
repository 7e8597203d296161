#pragma once

#include "superagent/adapters/chat/chat.hpp"
#include "superagent/os/http_client.hpp"

// Feishu, and Lark, which is the same at another address.
namespace superagent::feishu {

inline constexpr std::string_view source_name = "feishu";

struct Access {
  std::string api_url;  // "https://open.feishu.cn", with no slash at its end.
  std::string app_id;
  std::string app_secret;
};

std::unique_ptr<Source> make_feishu(os::Loop& loop, os::HttpClient& http, const Access& access,
                                    chat::Options options);

}  // namespace superagent::feishu
