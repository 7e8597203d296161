#pragma once

#include "containers.hpp"

namespace superagent::machine {

// What a recipe's `image`, its `devcontainer` and its services with images make of a workspace.
class Environment {
 public:
  explicit Environment(WorkspaceRuntime& runtime);

  // Gets the images, and gives the runtime the recipe that results. Before its first start.
  void resolve(Done<> done);
  // What the devcontainer asks for in vain, as a sentence. Empty if there is nothing.
  std::string unsupported() const;
  // Adds that to a failure of `prepare`, of which it may be the cause.
  Error explain(Error error) const;

  Containers& containers() { return containers_; }
  // Runs postStartCommand, and gives a sentence if it does not end well.
  void run_start_command(Done<std::string> done);

 private:
  using Keep = std::function<void(ImagePtr)>;

  void take_variables(Done<> done);
  void get_images(devcontainer::Plan plan);
  Step get_image(ImageRequest request, Keep keep);
  void show_progress(Duration waited);
  void end_progress();
  void finish(const Result<>& result);
  Recipe resulting_recipe() const;

  WorkspaceRuntime& runtime_;
  devcontainer::Plan plan_;
  ImagePtr image_;
  Containers containers_;
  Done<> done_;
  std::string fetching_;
  bool shows_progress_ = false;
  os::Timer timer_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
