#pragma once

#include <optional>
#include <set>
#include <string>

#include "repositories.hpp"

namespace superagent::github {

// A repository's list that takes `since`, read so that no change is missed and a quiet poll is a
// 304.
class Feed {
 public:
  struct News {
    Json items;  // New or changed.
    // From where a restart may go on once they are stored.
    Time resume_at{};
    // Nothing is listed since `resume_at`. Storing it saves one rate-limited request at a restart.
    bool is_idle = false;
  };
  // Is called for each page that has news.
  using Take = std::function<void(News news, Done<> taken)>;

  Feed(Api& api, std::string path) : api_{api}, path_{std::move(path)} {}

  const std::string& path() const { return path_; }
  void start_at(Time since);

  // An `optional` list that the server lacks reads as empty. `done` may run inside this call.
  void walk(RepoPtr repo, bool optional, Take take, Done<> done);

 private:
  struct Walk;
  // A second reading of a stretch that the feed has passed, for what became visible only later.
  struct Sweep {
    Time from{};
    Time due_at{};
    std::set<std::size_t> seen;
  };

  void move_to(Time since, Time now);
  void sweep(const std::shared_ptr<Walk>& walk);
  void query(const std::shared_ptr<Walk>& walk, Time since);
  void on_page(const std::shared_ptr<Walk>& walk, Reply page);
  void on_unchanged(const std::shared_ptr<Walk>& walk, Time now);

  Api& api_;
  std::string path_;
  Time since_{};
  std::string etag_;
  std::optional<Time> newest_;  // Of the items that are listed from `since_` on, if any.
  std::set<std::size_t> seen_;  // Hashes of the items of the last walk.
  std::optional<Sweep> sweep_;
};

}  // namespace superagent::github
