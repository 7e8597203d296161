#pragma once

#include <string>

#include "batch.hpp"
#include "checks.hpp"

namespace superagent::github {

// Follows the checks of a pull request's head, and makes one trigger of each attempt.
class CheckWatch {
 public:
  struct Target {
    Thread thread;
    std::string head;
    std::string base;
  };

  explicit CheckWatch(Services& services) : services_{services} {}

  void look(const BatchPtr& batch, const Target& target, Done<> done);
  // Says that what `look` added is durable.
  void delivered() { concluded_ = concluding_; }
  // The lists that are all green, with their ETags, in a form to store.
  Json seen() const;
  void recall(const std::string& head, const Json& seen);
  // When a check last started or ended.
  Time active_at() const { return active_at_; }

 private:
  struct Report;

  void judge(const BatchPtr& batch, const Target& target, const Done<>& done);
  void compare_with_base(const std::shared_ptr<Report>& report, const Checks& base,
                         const Done<>& done);
  void read_log(const std::shared_ptr<Report>& report, std::size_t index, std::size_t max_bytes,
                const Done<>& done);

  Services& services_;
  std::string head_;
  Checks checks_;
  // Digests of the checks' states: as last read, as last judged, and as last judged and stored.
  std::string state_;
  std::string concluding_;
  std::string concluded_;
  Time changed_at_{};
  Time active_at_{};
  int log_failures_ = 0;
};

}  // namespace superagent::github
