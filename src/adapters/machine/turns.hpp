#pragma once

#include <list>
#include <map>
#include <string>

#include "superagent/base/async.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::machine {

// Runs asynchronous steps with the same key one after another.
class Turns {
 public:
  using Release = std::function<void()>;
  using Step = std::function<void(const Release&)>;

  explicit Turns(os::Loop& loop) : loop_{loop} {}

  // `step` starts after this call has returned, and is kept until it has called its Release.
  void take(const std::string& key, Step step) {
    auto& queue = queues_[key];
    queue.push_back(std::move(step));
    if (queue.size() == 1) loop_.post(lifetime_.guard([this, key] { begin(key); }));
  }

 private:
  void begin(const std::string& key) {
    const auto next = lifetime_.guard([this, key] { end(key); });
    queues_[key].front()(lifetime_.guard([this, next] { loop_.post(next); }));
  }

  void end(const std::string& key) {
    queues_[key].pop_front();
    if (!queues_[key].empty()) return begin(key);
    queues_.erase(key);
  }

  os::Loop& loop_;
  std::map<std::string, std::list<Step>> queues_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
