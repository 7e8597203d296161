#pragma once

#include <memory>
#include <string>

#include "superagent/adapters/github/github.hpp"
#include "superagent/os/process.hpp"

namespace superagent::github {

struct Token {
  std::string secret;
  Duration lifetime = 24h;  // For how long it may be reused.
  bool is_new = false;      // GitHub has made it just now.
};

// Where tokens come from. Each call gets a new one; keeping it is the caller's job.
class Credentials {
 public:
  virtual ~Credentials() = default;

  // `scope` is "owner/name" or "owner/*". An App gives its own token, a JWT, for an empty one.
  virtual void issue(const std::string& scope, Done<Token> done) = 0;
};

std::unique_ptr<Credentials> credentials_of_gh(os::Loop& loop, const Options& options);
std::unique_ptr<Credentials> credentials_of_app(os::Loop& loop, os::HttpClient& http,
                                                const Options& options);

inline constexpr std::string_view api_version = "2022-11-28";
// What every call to the API carries. No Authorization if `token` is empty.
os::Headers api_headers(const std::string& token);
// gh, with nothing in its output but what was asked for.
os::Command gh_command(const Options& options, std::vector<std::string> arguments);
Error gh_missing(const Options& options);

}  // namespace superagent::github
