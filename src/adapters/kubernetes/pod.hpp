#pragma once

#include <map>

#include "superagent/base/error.hpp"
#include "superagent/base/json.hpp"

// What is sent to Kubernetes of a pod, and what it says of one.
namespace superagent::kubernetes {

inline constexpr const char* container_name = "work";

struct PodPlan {
  std::string name;
  std::map<std::string, std::string> labels;
  std::string image;  // If empty, the template's, or else the hand's.
  std::string hand_image;
  std::vector<std::string> unreachable;
};

// The operator's template, made fit to be a sandbox. One that would weaken that is refused.
Result<Json> pod_from(Json pod_template, const PodPlan& plan);

struct PodState {
  bool is_running = false;
  bool has_ended = false;
  std::string trouble;  // Kubernetes' own reason, if it is not simply on its way.
};

// From an event of a watch.
PodState state_in(const Json& event);

}  // namespace superagent::kubernetes
