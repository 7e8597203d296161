#include "exchange.hpp"

#include <fmt/core.h>

#include "superagent/base/text.hpp"
#include "superagent/os/weakly.hpp"

namespace superagent::proxy {
namespace {

using os::weakly;

constexpr Duration max_silence = 10min;
constexpr const char* last_chunk = "0\r\n\r\n";

std::string chunk(const std::string& piece) {
  return piece.empty() ? "" : fmt::format("{:x}\r\n", piece.size()) + piece + "\r\n";
}

void set_framing(os::HttpHead& head, bool may_chunk) {
  if (head.content_length) {
    head.set("Content-Length", std::to_string(*head.content_length));
  } else if (head.has_body && may_chunk) {
    head.set("Transfer-Encoding", "chunked");
  }
}

bool is_absent_or(const os::HttpHead& head, const char* name, const char* value) {
  return head.get(name).empty() || equal_ignoring_case(head.get(name), value);
}

}  // namespace

// The text is the reason phrase too, since that is all that most clients show of a failed CONNECT.
std::string serialize(const Refusal& refusal) {
  const os::HttpHead head{.status = refusal.status,
                          .reason = refusal.text,
                          .fields = {{"Content-Type", "text/plain; charset=utf-8"},
                                     {"Content-Length", std::to_string(refusal.text.size() + 1)},
                                     {"Connection", "close"}}};
  return head.serialize() + refusal.text + "\n";
}

Exchange::Exchange(os::Loop& loop, Client client, Route route, os::Link link,
                   std::function<void(Next)> ended)
    : client_{std::move(client)},
      request_{std::move(route.request)},
      link_{std::move(link)},
      server_reader_{os::HttpReader::create(loop, link_.stream)},
      ended_{std::move(ended)},
      deadline_{loop} {
  if (!route.secret.empty()) masker_.emplace(route.secret);
}

Exchange::~Exchange() { link_.stream->close(); }

void Exchange::start() {
  if (link_.is_proxy) request_.target = "http://" + request_.get("Host") + request_.target;
  if (!link_.authorization.empty()) request_.set("Proxy-Authorization", link_.authorization);
  set_framing(request_, true);
  request_.set("Connection", "close");
  link_.stream->write(request_.serialize(), {});
  renew_deadline();
  if (uploading_) upload();
  await_response();
}

void Exchange::upload() { client_.reader->read_body(weakly(this, &Exchange::on_request_piece)); }

void Exchange::on_request_piece(Result<std::string> piece) {
  if (!piece) return end(Next::abort);
  renew_deadline();
  const bool chunked = !request_.content_length;
  if (!piece->empty()) {
    return link_.stream->write(chunked ? chunk(*piece) : std::move(*piece),
                               weakly(this, &Exchange::on_uploaded));
  }
  if (chunked) link_.stream->write(last_chunk, {});
  uploading_ = false;
  end_if_complete();
}

// A server may answer and close without reading the body. The client still gets that answer.
void Exchange::on_uploaded(Result<>) { upload(); }

void Exchange::await_response() {
  server_reader_->read_response(request_.method, weakly(this, &Exchange::on_response));
}

Result<> Exchange::check(const os::HttpHead& response) const {
  if (!is_absent_or(response, "Transfer-Encoding", "chunked")) {
    return refuse("The server used an unknown transfer encoding.");
  }
  if (masker_ && response.has_body &&
      (response.status == 206 || !is_absent_or(response, "Content-Encoding", "identity"))) {
    return refuse("The server compressed or cut its answer, so the secret could not be masked.");
  }
  if (link_.is_proxy && response.status == 407) {
    return refuse("The operator's proxy answered 407. Check the user and password in its URL.");
  }
  return {};
}

void Exchange::on_response(Result<os::HttpHead> response) {
  if (response && response->status / 100 == 1) return await_response();
  if (const auto usable = response ? check(*response) : std::unexpected{response.error()};
      !usable) {
    keep_alive_ = false;
    return client_.stream->write(serialize({502, usable.error().message()}),
                                 weakly(this, &Exchange::on_answered));
  }
  erase_connection_headers(*response);
  if (masker_) {
    // A session cookie would be a credential of its own.
    response->erase("Set-Cookie");
    masker_->mask(response->reason);
    for (auto& [name, value] : response->fields) {
      masker_->mask(name);
      masker_->mask(value);
    }
  }
  set_framing(*response, !request_.http_1_0);
  chunk_response_ = !response->get("Transfer-Encoding").empty();
  if (!keep_alive_) response->set("Connection", "close");
  client_.stream->write(response->serialize(), weakly(this, &Exchange::on_downloaded));
}

void Exchange::on_downloaded(Result<> written) {
  if (!written) return end(Next::abort);
  renew_deadline();
  server_reader_->read_body(weakly(this, &Exchange::on_response_piece));
}

void Exchange::on_response_piece(Result<std::string> piece) {
  if (!piece) return end(Next::abort);
  const bool last = piece->empty();
  std::string bytes = masker_ ? masker_->pass(*piece) : std::move(*piece);
  if (chunk_response_) bytes = chunk(bytes).append(last ? last_chunk : "");
  const auto next = last ? &Exchange::on_answered : &Exchange::on_downloaded;
  if (bytes.empty()) return (this->*next)({});
  client_.stream->write(std::move(bytes), weakly(this, next));
}

void Exchange::on_answered(Result<> written) {
  if (!written) return end(Next::abort);
  answered_ = true;
  link_.stream->close();
  if (!keep_alive_ && uploading_) client_.stream->finish();
  end_if_complete();
}

void Exchange::renew_deadline() {
  deadline_.start(max_silence, [this] { end(Next::abort); });
}

void Exchange::end_if_complete() {
  if (answered_ && !uploading_) end(keep_alive_ ? Next::another_request : Next::close);
}

void Exchange::end(Next next) {
  if (const auto ended = std::exchange(ended_, {})) ended(next);
}

}  // namespace superagent::proxy
