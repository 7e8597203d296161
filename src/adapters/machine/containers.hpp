#pragma once

#include <list>

#include "image_store.hpp"
#include "services.hpp"

namespace superagent::machine {

// A workspace's services that have images of their own. Each runs in a sandbox of its own, whose
// files last only as long as it does. In the other sandboxes its name leads to a loopback address,
// from which the daemon relays its ports.
class Containers {
 public:
  Containers(Context& context, const Workspace& workspace)
      : context_{context}, workspace_{workspace} {}

  void add(devcontainer::Container plan, ImagePtr image);
  std::vector<std::string> host_names() const;

  // Gives the workspace's sandbox the names and the listeners.
  void add_to(wire::Setup& setup) const { add_to(setup, nullptr); }
  // Starts the service first if that is needed, so that `prepare` can use one.
  void serve(const wire::Listener& listener, const os::StreamPtr& client);

  // Starts those that do not run, in order.
  void start(Done<> done);
  bool any_died() const;
  // No callback of an earlier call comes after this.
  void stop();

 private:
  struct Container {
    devcontainer::Container plan;  // With the image's ports and volumes too.
    ImagePtr image;
    std::string address;
    std::shared_ptr<WorkspaceRuntime> sandbox;
    std::unique_ptr<Services> service;
    bool has_failed = false;
    std::vector<Done<>> waiters;

    bool is_ready() const;
  };

  // `own` is the container whose sandbox it is, if any.
  void add_to(wire::Setup& setup, const Container* own) const;
  void when_ready(Container& container, Done<> done);
  void boot(Container& container, const Done<>& done);

  Context& context_;
  const Workspace& workspace_;
  std::list<Container> containers_;
  std::unique_ptr<Lifetime> lifetime_ = std::make_unique<Lifetime>();
};

}  // namespace superagent::machine
