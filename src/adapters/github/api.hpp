#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "credentials.hpp"
#include "dialect.hpp"
#include "poll_budget.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"
#include "write_queue.hpp"

namespace superagent::github {

struct Request {
  std::string scope;          // The repository or "owner/*" whose token it needs.
  std::string url;            // A path below the API's address, or an address that the API gave.
  std::vector<int> tolerate;  // Statuses that give a Reply with a null body instead of an error.
  std::string etag;
  std::string list_key;       // The member that holds the list, if an object wraps it.
  bool with_html = false;     // Asks for `body_html` beside each `body`.
  bool urgent = false;        // Of a write.
  std::size_t page_size = 0;  // Zero for as many as the server allows.
};

struct Reply {
  int status = 0;
  Json body;
  std::string complaint;  // Of a tolerated status.
  std::string url;        // After redirects.
  std::string etag;       // Empty where a later 304 could hide a new page.
  std::string page_etag;  // Of this page alone.
  std::string next;
  std::string previous;
  std::string last;
  Time date{};

  bool ok() const { return status / 100 == 2; }
  bool unchanged() const { return status == 304; }
};

struct Download {
  std::string scope;  // Empty to send no token at all.
  std::string url;
  std::size_t max_bytes = 0;
  Duration timeout{};
  std::function<void(std::string_view)> take;
};

// The REST API: reads through libcurl, writes through gh, both inside the rate limits. The token
// goes to the API's own origin and nowhere else.
class Api {
 public:
  Api(os::Loop& loop, os::HttpClient& http, const Options& options);

  void get(Request request, Done<Reply> done);
  // The first page of a list, as large as the server allows.
  void get_page(Request request, Done<Reply> done);
  // Its `etag` covers every page, and means something only to `get_all`.
  void get_all(Request request, Done<Reply> done);
  // Hands over one page after another, for as long as `take` asks for more, up to a hundred.
  void each_page(Request request, std::function<bool(const Json& items)> take, Done<> done);
  // The last `count` items of a list, without reading the pages before them.
  void get_tail(Request request, std::size_t count, Done<Reply> done);
  // Follows redirects to other hosts too.
  void download(Download download, Done<> done, int redirects = 0);

  void write(std::string method, Request request, const Json& body, Done<Reply> done);
  void graphql(const std::string& scope, const std::string& query, const Json& variables,
               Done<> done);

  // Gives the answer's `data`.
  void query(const std::string& scope, const std::string& query, const Json& variables,
             Done<Json> done);

  // An App's is the one in use, since a new one is not valid everywhere at once.
  void token_for_git(const std::string& scope, Done<std::string> done);
  // Whether GitHub may have refused `token`, at `used_at`, only for being new or out of date.
  bool may_mend(const std::string& scope, const std::string& token, Time used_at);
  // When an account's token expires, if it does.
  std::optional<Time> token_expires_at() const { return token_expires_at_; }
  bool has_fine_grained_token() const;
  // What else keeps this kind of credential from a repository that it was given.
  std::string access_advice() const;

  void after(Duration delay, std::function<void()> task);

  const Dialect& dialect() const { return Dialect::of(options_.api_url); }
  // GitHub's time.
  Time now() const { return steady_now() + skew_; }
  // Whether so little of the hour's limit is left that polls which can wait should.
  bool is_quota_low(const std::string& scope);
  Load load() const;
  // An ETag that any empty list matches, or "" while none is known.
  std::string etag_of_empty_list(const std::string& scope);

 private:
  // What belongs to one token: the user's, or an App's for one owner.
  struct Account {
    std::string token;
    Time token_until{};
    Time new_until{};  // Of a token that was made just now.
    Time blocked_until{};
    Time quota_low_until{};
    int refusals = 0;
    // The last empty list that it read.
    std::string empty_url;
    std::string empty_etag;
  };
  using Send = std::function<void(const std::string& token, Done<os::HttpResponse>)>;

  std::string account_name(const std::string& scope) const;
  std::string absolute(const std::string& url) const;
  void token(const std::string& scope, Done<std::string> done);
  void authorized(const std::string& scope, Send send, Done<os::HttpResponse> done,
                  bool may_renew = true, int early_tries = 0);
  void note_limits(Account& account, const os::HttpResponse& response);
  void note_empty_list(const Request& request, const os::HttpResponse& response);
  os::HttpClient::Cancel fetch(os::HttpRequest request, Done<os::HttpResponse> done);
  void fetch_in_turn(os::HttpRequest request, Done<os::HttpResponse> done);
  void start_fetches();
  void follow(Request request, int redirects, Done<Reply> done);
  void run_gh(const std::string& method, const std::string& url, const std::string& body,
              const std::string& token, Done<os::HttpResponse> done);
  Result<Reply> reply_to(const std::string& method, const Request& request,
                         const os::HttpResponse& response) const;
  void read_all(Request request, Done<Reply> done);
  void take_page(const Request& request, const std::function<bool(const Json&)>& take, int pages,
                 const Done<>& done, const Reply& page);
  void read_on(Request request, Reply so_far, std::size_t keep, int pages, Done<Reply> done);
  void read_back(Request request, Reply so_far, std::size_t count, Done<Reply> done);

  os::Loop& loop_;
  os::HttpClient& http_;
  const Options& options_;
  std::unique_ptr<Credentials> credentials_;
  std::map<std::string, Account> accounts_;
  SharedCalls<std::string> token_calls_;
  WriteQueue writes_;
  std::deque<std::pair<os::HttpRequest, Done<os::HttpResponse>>> waiting_fetches_;
  int running_fetches_ = 0;
  std::list<os::Timer> timers_;
  std::optional<Time> token_expires_at_;
  Load load_;
  Time refused_at_{};  // For a secondary limit.
  Duration skew_{};
  bool etags_ignore_address_ = false;
  Lifetime lifetime_;
};

}  // namespace superagent::github
