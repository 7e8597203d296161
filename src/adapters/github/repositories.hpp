#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api.hpp"

namespace superagent::github {

// A repository as GitHub last described it.
struct Repo {
  std::string name;          // As configured, also after a rename.
  std::string current_name;  // As GitHub spells it now.
  std::int64_t id = 0;
  bool is_public = false;
  bool archived = false;
  bool may_push = true;
  bool is_admin = false;
  std::string default_branch;
  std::string clone_url;
  std::vector<std::string> merge_methods;  // In the order to try them. Never empty.

  // A request for `path` below the repository, tolerating nothing.
  Request at(const std::string& path) const;
  // The same for a part that may be gone, or that this server may lack.
  Request maybe_at(const std::string& path) const;
  Thread thread(std::int64_t number, std::string title, std::string url) const;
  // Why the operator should look at it, though it can be read.
  std::optional<Error> problem() const;
};
using RepoPtr = std::shared_ptr<const Repo>;

// The account that the agent acts as.
struct Identity {
  std::string login;   // "agent", or "slug[bot]".
  std::string handle;  // What follows the "@" of a mention.
  std::string email;
};

// Who we are, and the configured repositories.
class Repositories {
 public:
  Repositories(os::Loop& loop, Api& api, const Options& options)
      : loop_{loop}, api_{api}, options_{options} {}

  void sign_in(Done<Identity> done);
  // Known once `sign_in` or `open` has succeeded.
  const Identity& identity() const { return identity_; }

  // Signs in, and reads the repository unless that was done within `max_age`.
  void open(const std::string& name, Done<RepoPtr> done, Duration max_age = Duration::max());
  // The names behind "owner/*", less those that are archived or that we may only read.
  void expand(const std::string& pattern, Done<std::vector<std::string>> done);

  // What was last read of it, in a form to store; "" if the server gave no ETag. After `recall` of
  // that, the first read is conditional.
  std::string description(const std::string& name) const;
  void recall(const std::string& name, const std::string& description);

  // One that has been read already, by its configured or its current name; else null.
  RepoPtr known(const std::string& name) const;
  // The configured name of the repository that GitHub calls so, or "".
  std::string configured_name(std::int64_t id, const std::string& full_name) const;

 private:
  struct Known {
    RepoPtr repo;
    std::string etag;
    Json fields;  // Those that `etag` vouches for; `repo` is made of them once GitHub has.
    Time read_at{};
  };

  bool is_configured(const std::string& name) const;
  void identify_app(const Done<Identity>& done);
  Result<Identity> adopt(const std::string& login, const std::string& handle, std::int64_t id);
  void read(const std::string& name, const Done<RepoPtr>& done);
  void list(const std::string& pattern, std::vector<std::string> paths,
            const Done<std::vector<std::string>>& done);

  os::Loop& loop_;
  Api& api_;
  const Options& options_;
  Identity identity_;
  std::map<std::string, Known> known_;
  std::map<std::int64_t, std::string> names_;  // By id.
  SharedCalls<Identity> sign_ins_;
  SharedCalls<RepoPtr> reads_;
  Lifetime lifetime_;
};

}  // namespace superagent::github
