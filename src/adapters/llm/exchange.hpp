#pragma once

#include <algorithm>

#include "decoder.hpp"
#include "superagent/os/http_client.hpp"

namespace superagent::llm {

// One request on the wire. Destroying it cancels it; `done` may do that. `prompt_bytes` stands in
// for a count of input tokens that the server does not give.
class Exchange {
 public:
  Exchange(os::Loop& loop, os::HttpClient& http, const Options& options, Replay replay,
           std::string body, std::size_t prompt_bytes, Done<ModelReply> done);
  Exchange(const Exchange&) = delete;
  ~Exchange() { cancel_(); }

  // Keeps the response as it comes, for `take_response` to give at the end.
  void keep_response() { keeps_ = true; }
  os::HttpResponse take_response() { return {head_.status, head_.headers, std::move(kept_)}; }
  ModelReply cost_so_far() const { return decoder_.cost_so_far(prompt_bytes_); }
  // Raises the time after which the reply counts as stalled.
  void allow_silence(Duration time) { finish_after(stall_ = std::max(stall_, time)); }

 private:
  void on_data(const os::HttpResponse& head, std::string_view piece);
  void on_end(const Result<os::HttpResponse>& response);
  void finish_after(Duration delay);
  void finish(Error interruption);

  Duration stall_;
  std::size_t prompt_bytes_;
  Decoder decoder_;
  os::Timer timer_;
  os::HttpResponse head_;
  bool keeps_ = false;
  std::string kept_;
  Done<ModelReply> done_;
  os::HttpClient::Cancel cancel_;
};

}  // namespace superagent::llm
