#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "superagent/base/json_fwd.hpp"
#include "superagent/os/http_client.hpp"

namespace superagent::chat {

using Query = std::map<std::string, std::string>;

// Empty values are left out.
os::HttpRequest get_request(const std::string& url, const Query& query = {});
os::HttpRequest form_request(std::string url, const Query& query);
os::HttpRequest json_request(std::string method, std::string url, const Json& body);
// The parameter `name` of `url`, decoded, or "".
std::string parameter_of(const std::string& url, std::string_view name);

// Makes a service's JSON calls within its rate limits.
class Caller {
 public:
  struct Call {
    os::HttpRequest request;
    std::string lane;  // Calls that share a rate limit.
    Duration gap{};    // Before the lane's next call.
    bool is_read = request.method == "GET";
  };

  // If the answer says that we call too often, the header that says for how many seconds to wait.
  using Throttled = std::optional<std::string> (*)(const os::HttpResponse&, const Json& body);

  Caller(os::Loop& loop, os::HttpClient& http, std::string title, Throttled throttled)
      : loop_{loop}, http_{http}, title_{std::move(title)}, throttled_{throttled} {}

  // Gives the JSON object that the service answered with, even if that tells of a failure. A
  // throttled read waits and goes again; a throttled write fails with `retry_after`.
  void send(Call call, Done<Json> done);

  // Any answer, as it came. For what is no JSON, and has no rate limit that matters.
  void fetch(os::HttpRequest request, Done<os::HttpResponse> done) {
    http_.send(std::move(request), std::move(done));
  }

  // The service's time.
  Time now() const { return system_now() + skew_; }

 private:
  struct Pending {
    Call call;
    Done<Json> done;
    int tries = 0;
  };
  struct Lane {
    explicit Lane(os::Loop& loop) : timer{loop} {}
    std::deque<Pending> queue;
    Time free_at{};
    os::Timer timer;
  };

  void pump(Lane& lane);
  void conclude(Lane& lane, Pending pending, const os::HttpResponse& response);

  os::Loop& loop_;
  os::HttpClient& http_;
  std::string title_;
  Throttled throttled_;
  Duration skew_{};
  std::map<std::string, Lane> lanes_;
};

// One page of a list; `next` is empty on the last.
struct Page {
  const Json& items;
  std::string next;
};

struct Listing {
  std::function<void(const std::string& token, Done<Json>)> fetch;
  std::function<Page(const Json& answer)> page;
  // Says whether any more are wanted.
  std::function<bool(const Json& item)> wants_more = [](const Json&) { return true; };
};

// Gives the items of all pages as one array, or fails if there are over 500 pages.
void read_all(Listing listing, Done<Json> done);

}  // namespace superagent::chat
