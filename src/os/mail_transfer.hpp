#pragma once

#include <curl/curl.h>

#include "superagent/os/mail_client.hpp"
#include "trust.hpp"

namespace superagent::os {

// One request on a libcurl handle, which keeps the connection for the next.
class MailTransfer {
 public:
  // `may_upload` is asked once, and may block.
  MailTransfer(CURL* handle, const MailRequest& request, Trust& trust,
               std::function<bool()> may_upload);
  MailTransfer(const MailTransfer&) = delete;
  ~MailTransfer();

  // Blocks.
  Result<std::string> perform();

 private:
  Error error_of(CURLcode code) const;

  static std::size_t on_upload(char* out, std::size_t, std::size_t room, void* self);
  static std::size_t on_body(char* bytes, std::size_t, std::size_t size, void* self);

  CURL* handle_;
  const MailRequest& request_;
  std::function<bool()> may_upload_;
  curl_slist* recipients_ = nullptr;
  std::size_t uploaded_ = 0;
  std::string body_;
  char detail_[CURL_ERROR_SIZE] = {};
};

}  // namespace superagent::os
