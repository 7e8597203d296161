#pragma once

#include <string>
#include <vector>

#include "superagent/adapters/machine/provisioner.hpp"

// Instances as pods, through kubectl.
namespace superagent::kubernetes {

struct Options {
  std::vector<std::string> kubectl{"kubectl"};
  std::string name_space;
  std::string hand_image;  // Also the workers', unless a repository or the template names another.
  std::string pod_template;              // The path of a Pod's manifest, if any.
  std::vector<std::string> unreachable;  // More "address:port" that no pod may reach.
};

machine::MakeProvisioner pods(Options options);

}  // namespace superagent::kubernetes
