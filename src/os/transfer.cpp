#include "transfer.hpp"

#include <fmt/core.h>
#include <openssl/ssl.h>

#include <utility>

#include "superagent/base/text.hpp"
#include "superagent/os/http_message.hpp"
#include "superagent/os/tcp.hpp"

namespace superagent::os {
namespace {

constexpr std::size_t max_header_bytes = std::size_t{256} << 10;

std::string host_of(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed{curl_url(), curl_url_cleanup};
  char* host = nullptr;
  curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0);
  if (curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) return "the server";
  return std::unique_ptr<char, void (*)(void*)>{host, curl_free}.get();
}

CURLcode use_trust(CURL*, void* context, void* trust) {
  SSL_CTX_set1_verify_cert_store(static_cast<SSL_CTX*>(context),
                                 static_cast<Trust*>(trust)->store());
  return CURLE_OK;
}

}  // namespace

Transfer::Transfer(HttpRequest request, Trust& trust)
    : request_{std::move(request)}, host_{host_of(request_.url)} {
  set_route(trust);
  set_message();
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, detail_);
  curl_easy_setopt(handle_, CURLOPT_PREREQFUNCTION, on_connected);
  curl_easy_setopt(handle_, CURLOPT_READFUNCTION, on_upload);
  curl_easy_setopt(handle_, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, on_body);
  for (const auto data :
       {CURLOPT_PREREQDATA, CURLOPT_READDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
    curl_easy_setopt(handle_, data, this);
  }
}

Transfer::~Transfer() {
  curl_easy_cleanup(handle_);
  curl_slist_free_all(headers_);
}

void Transfer::set_route(Trust& trust) {
  curl_easy_setopt(handle_, CURLOPT_URL, request_.url.c_str());
  curl_easy_setopt(handle_, CURLOPT_PROTOCOLS_STR, "http,https");
  // A connection each, so that one stalled stream cannot hold up the others.
  curl_easy_setopt(handle_, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(handle_, CURLOPT_TIMEOUT_MS, static_cast<long>(request_.timeout.count()));
  curl_easy_setopt(handle_, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(handle_, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  // Otherwise ending a transfer waits for its name lookup.
  curl_easy_setopt(handle_, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(handle_, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  const bool local = !request_.unix_socket.empty();
  if (local) curl_easy_setopt(handle_, CURLOPT_UNIX_SOCKET_PATH, request_.unix_socket.c_str());
  if (local || is_loopback(host_)) curl_easy_setopt(handle_, CURLOPT_PROXY, "");
  curl_easy_setopt(handle_, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(handle_, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(handle_, CURLOPT_SSL_CTX_FUNCTION, use_trust);
  curl_easy_setopt(handle_, CURLOPT_SSL_CTX_DATA, &trust);
}

void Transfer::set_message() {
  const std::string& method = request_.method;
  curl_easy_setopt(handle_, CURLOPT_CUSTOMREQUEST, method.c_str());
  if (method == "HEAD") curl_easy_setopt(handle_, CURLOPT_NOBODY, 1L);
  if (!request_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
    curl_easy_setopt(handle_, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle_, CURLOPT_INFILESIZE_LARGE,
                     static_cast<curl_off_t>(request_.body.size()));
    curl_easy_setopt(handle_, CURLOPT_UPLOAD_BUFFERSIZE, 16L << 10);
  }
  // Compression would hold back the pieces of a stream.
  if (!request_.on_data) curl_easy_setopt(handle_, CURLOPT_ACCEPT_ENCODING, "");
  headers_ = curl_slist_append(headers_, "Expect:");
  for (const auto& [name, value] : request_.headers) {
    headers_ = curl_slist_append(headers_, (name + (value.empty() ? ";" : ": " + value)).c_str());
  }
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers_);
}

// libcurl silently repeats a request when a reused connection dies, though it may have had effect.
int Transfer::on_connected(void* self, char*, char*, int, int) {
  auto& transfer = *static_cast<Transfer*>(self);
  const std::string& method = transfer.request_.method;
  const bool repeatable = (method == "GET" || method == "HEAD") && transfer.uploaded_ == 0;
  const bool again = std::exchange(transfer.sent_, true);
  return again && !repeatable ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::size_t Transfer::on_upload(char* out, std::size_t, std::size_t room, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  std::string& body = transfer.request_.body;
  if (body.empty()) return 0;
  const std::size_t count = body.copy(out, room, transfer.uploaded_);
  transfer.uploaded_ += count;
  // A long stream need not keep its request.
  if (transfer.uploaded_ == body.size()) std::string{}.swap(body);
  return count;
}

std::size_t Transfer::on_header(char* bytes, std::size_t, std::size_t size, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  if ((transfer.header_bytes_ += size) > max_header_bytes) return 0;
  const std::string_view line{bytes, size};
  if (line.starts_with("HTTP/")) {
    long status = 0;
    curl_easy_getinfo(transfer.handle_, CURLINFO_RESPONSE_CODE, &status);
    transfer.response_.status = static_cast<int>(status);
    transfer.response_.headers.clear();
  } else if (const auto colon = line.find(':'); colon != line.npos) {
    add_header(transfer.response_.headers, line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  return size;
}

std::size_t Transfer::on_body(char* bytes, std::size_t, std::size_t size, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  if ((transfer.received_ += size) > transfer.request_.max_body) return 0;
  transfer.response_.body.append(bytes, size);
  return size;
}

void Transfer::deliver_piece() {
  const std::string piece = std::move(response_.body);
  response_.body.clear();
  request_.on_data(response_, piece);
}

Result<HttpResponse> Transfer::result(CURLcode code) {
  if (code == CURLE_OK) return std::move(response_);
  std::string cause = *detail_ != '\0' ? detail_ : curl_easy_strerror(code);
  if (received_ > request_.max_body) {
    cause = fmt::format("the answer is larger than {} bytes", request_.max_body);
  } else if (code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_SEND_FAIL_REWIND) {
    cause = "the connection ended without an answer";
  }
  return fail(sent_ ? ErrorKind::uncertain : ErrorKind::transient,
              fmt::format("The request to {} failed: {}.", host_, cause),
              code == CURLE_PEER_FAILED_VERIFICATION ? Trust::remedy : "");
}

}  // namespace superagent::os
