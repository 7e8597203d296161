#pragma once

#include <deque>
#include <memory>

#include "api.hpp"
#include "messages.hpp"

namespace superagent::slack {

// Looks up the names of people who are mentioned.
class Directory {
 public:
  Directory(os::Loop& loop, Api& api, Workspace& workspace)
      : loop_{loop}, api_{api}, workspace_{workspace} {}

  // Calls `next` once the workspace has the names, or after two seconds without them. Calls end in
  // the order in which they were made.
  void learn(const std::set<std::string>& ids, std::function<void()> next);

 private:
  struct Wait {
    int missing = 0;
    std::function<void()> next;
    os::Timer deadline;
  };

  void look_up(const std::string& id, const std::shared_ptr<Wait>& wait);
  void go_on();

  os::Loop& loop_;
  Api& api_;
  Workspace& workspace_;
  std::deque<std::shared_ptr<Wait>> waits_;
};

}  // namespace superagent::slack
