#pragma once

#include <list>

#include "superagent/adapters/kubernetes/kubernetes.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"

namespace superagent::kubernetes {

// One daemon's pods in one namespace. kubectl is given the API's own paths, which spares it the
// discovery that would take longer than the call.
class Cluster {
 public:
  // Removes the pods of `owner` that an earlier run has left.
  Cluster(os::Loop& loop, Options options, std::string owner);
  Cluster(const Cluster&) = delete;
  // Waits a few seconds for its own to be removed, since a pod that has ended stays listed.
  ~Cluster();

  // A refusal that may pass by itself, such as a full quota, is `transient`.
  void create(const std::string& name, const std::string& image, Done<> done);
  // Goes on trying for a while. A pod that outlasts that ends by itself.
  void remove(const std::string& name, int tries_left = 5);
  // Until `create` has answered, there may be a pod to remove.
  void begin_change() { ++changes_; }
  void end_change();
  void when_settled(std::function<void()> then);

  // Prints a line of JSON for each change.
  os::Command watch(const std::string& name) const;
  os::Command link(const std::string& name) const;

  os::Loop& loop() { return loop_; }

  // The running pods that will soon make room for those that wait.
  int passing_pods = 0;

 private:
  // What stays the same for every pod.
  struct Basis {
    Json pod_template;
    std::vector<std::string> unreachable;
  };

  os::Command kubectl(const std::vector<std::string>& arguments) const;
  void ask(const std::vector<std::string>& arguments, std::string input, Done<std::string> done);
  void with_basis(Done<> done);
  std::vector<std::string> deletion_of(const std::string& selector) const;
  void sweep();
  void after(Duration delay, std::function<void()> task);

  os::Loop& loop_;
  const Options options_;
  const std::string owner_;
  const std::string run_;
  const std::string pods_path_;
  std::optional<Basis> basis_;
  SharedCalls<void> readings_;
  int changes_ = 0;
  std::vector<std::function<void()>> waiters_;
  std::list<os::Timer> timers_;
  Lifetime lifetime_;
};

}  // namespace superagent::kubernetes
