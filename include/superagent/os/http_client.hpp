#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "superagent/base/error.hpp"
#include "superagent/os/http.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::os {

struct HttpRequest {
  std::string method = "GET";
  std::string url;  // http or https. Redirects are returned, not followed.
  Headers headers;
  std::string body;
  Duration timeout = 30s;  // For the whole exchange; zero for none.
  std::size_t max_body = std::size_t{64} << 20;
  std::string unix_socket;  // If set, connects there.
  // If set, takes the body piece by piece, in place of HttpResponse::body.
  std::function<void(const HttpResponse& head, std::string_view piece)> on_data;
};

// libcurl on the loop, reusing connections and honouring the operator's proxy and certificates.
class HttpClient {
 public:
  // Ends the transfer without calling `done`. Safe inside its callbacks, and after its end.
  using Cancel = std::function<void()>;

  explicit HttpClient(Loop& loop);
  ~HttpClient();

  // Any status is a success. The error is `transient` if the request was not sent, else
  // `uncertain`; a line break in a header is `permanent`. Only GET and HEAD are ever sent twice.
  Cancel send(HttpRequest request, Done<HttpResponse> done);

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace superagent::os
