#pragma once

#include "masker.hpp"
#include "route.hpp"

namespace superagent::proxy {

// Says that the connection will close.
std::string serialize(const Refusal& refusal);

struct Client {
  os::StreamPtr stream;
  std::shared_ptr<os::HttpReader> reader;
};

// Carries one request to a connection of its own, and the response back. Both are framed anew, so
// no byte that we took for a body can reach the server as a request. Destroying it stops it.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  enum class Next { another_request, close, abort };

  Exchange(os::Loop& loop, Client client, Route route, os::Link link,
           std::function<void(Next)> ended);
  ~Exchange();

  void start();

 private:
  void upload();
  void on_request_piece(Result<std::string> piece);
  void on_uploaded(Result<> written);

  void await_response();
  void on_response(Result<os::HttpHead> response);
  Result<> check(const os::HttpHead& response) const;
  void on_response_piece(Result<std::string> piece);
  void on_downloaded(Result<> written);
  void on_answered(Result<> written);

  void renew_deadline();
  void end_if_complete();
  void end(Next next);

  Client client_;
  os::HttpHead request_;
  os::Link link_;
  std::shared_ptr<os::HttpReader> server_reader_;
  std::optional<Masker> masker_;
  std::function<void(Next)> ended_;
  os::Timer deadline_;
  bool uploading_ = request_.has_body;
  bool keep_alive_ = request_.keep_alive && !request_.http_1_0;
  bool chunk_response_ = false;
  bool answered_ = false;
};

}  // namespace superagent::proxy
