#pragma once

#include <curl/curl.h>

#include "superagent/os/http_client.hpp"
#include "trust.hpp"

namespace superagent::os {

// One request as a libcurl handle. libcurl's callbacks only collect; the client hands things on
// once libcurl has returned, so that its users may do anything in theirs.
class Transfer {
 public:
  Transfer(HttpRequest request, Trust& trust);
  Transfer(const Transfer&) = delete;
  ~Transfer();

  CURL* handle() const { return handle_; }
  bool has_piece() const { return request_.on_data && !response_.body.empty(); }
  void deliver_piece();
  Result<HttpResponse> result(CURLcode code);

 private:
  void set_route(Trust& trust);
  void set_message();

  static int on_connected(void* self, char*, char*, int, int);
  static std::size_t on_upload(char* out, std::size_t, std::size_t room, void* self);
  static std::size_t on_header(char* bytes, std::size_t, std::size_t size, void* self);
  static std::size_t on_body(char* bytes, std::size_t, std::size_t size, void* self);

  HttpRequest request_;
  HttpResponse response_;
  CURL* handle_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  std::string host_;
  bool sent_ = false;
  std::size_t uploaded_ = 0;
  std::size_t received_ = 0;
  std::size_t header_bytes_ = 0;
  char detail_[CURL_ERROR_SIZE] = {};
};

}  // namespace superagent::os
