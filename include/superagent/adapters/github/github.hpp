#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "superagent/adapters/git/mirrors.hpp"
#include "superagent/os/http_client.hpp"
#include "superagent/ports/forge_source.hpp"

namespace superagent::github {

inline constexpr std::string_view source_name = "github";

struct App {
  std::int64_t id = 0;
  std::string private_key;  // PEM.
};

// Logins and repository names are in lower case.
struct Options {
  std::vector<std::string> repositories;  // "owner/name" or "owner/*".
  std::string cli = "gh";
  std::string api_url = "https://api.github.com";  // With no slash at its end.
  Duration poll_interval = 5s;
  Duration write_interval = 1s;
  std::vector<std::string> allow;
  std::vector<std::string> bots;
  std::vector<std::string> review_bots;
  std::string label;  // Optional: adding it to an issue is a request.
  // By repository, "owner/*" or "*"; the most specific entry applies.
  std::map<std::string, std::vector<std::string>> ignore_checks;
  std::string signing_key;
  std::string webhook_listen;
  std::string webhook_secret;
  std::optional<App> app;
  std::string download_directory;  // Holds logs and attachments while they are read, unnamed.
};

std::unique_ptr<ForgeSource> make_github(os::Loop& loop, os::HttpClient& http,
                                         git::Mirrors& mirrors, Options options);

}  // namespace superagent::github
