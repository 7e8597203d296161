#pragma once

#include <cstdint>
#include <vector>

#include "superagent/adapters/chat/caller.hpp"
#include "superagent/adapters/feishu/feishu.hpp"
#include "superagent/base/async.hpp"

namespace superagent::feishu {

using Codes = std::vector<std::int64_t>;

bool has_code(const Json& answer, const Codes& codes);

// Feishu's server API, with the tenant's token. An answer whose `code` is not 0 is an error.
class Api {
 public:
  Api(os::Loop& loop, os::HttpClient& http, Access access);

  // Paths are below "/open-apis".
  void read(const std::string& path, const chat::Query& query, Done<Json> done);
  // Writes in one `chat` keep to its rate limit.
  void write(const std::string& method, const std::string& path, const std::string& chat,
             const Json& body, Done<Json> done);
  // The same, but an answer with one of the `foreseen` codes is no error.
  void write(const std::string& method, const std::string& path, const std::string& chat,
             const Json& body, Codes foreseen, Done<Json> done);
  void download(const std::string& path, std::size_t max_bytes, Done<std::string> done);
  // Asks where the long connection is.
  void endpoint(Done<Json> done);

  Time now() const { return caller_.now(); }

 private:
  void send(const chat::Caller::Call& call, const Codes& foreseen, bool may_renew,
            const Done<Json>& done);
  void with_token(const Done<>& done);

  Access access_;
  chat::Caller caller_;
  std::string token_;
  Time renew_at_{};
  SharedCalls<void> renewals_;
};

}  // namespace superagent::feishu
