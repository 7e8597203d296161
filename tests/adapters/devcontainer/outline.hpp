#pragma once

#include "superagent/adapters/devcontainer/devcontainer.hpp"
#include "superagent/base/text.hpp"

namespace superagent::devcontainer {

using Lines = std::vector<std::string>;

// A line for each part of the plan that is set, or the error's cause.
inline Lines outline(const Result<Plan>& plan) {
  if (!plan) return {"error: " + plan.error().cause};
  Lines lines;
  const auto add = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) lines.push_back(key + " " + value);
  };
  const auto add_all = [&](const std::string& key, const Variables& variables) {
    for (const auto& [name, value] : variables) add(key, name + "=" + value);
  };
  const auto add_image = [&](const std::string& prefix, const Image& image) {
    add(prefix + "image", image.name);
    if (!image.dockerfile.empty()) add(prefix + "build", image.dockerfile + " in " + image.context);
    add(prefix + "target", image.target);
    add_all(prefix + "argument", image.arguments);
  };
  add_image("", plan->image);
  add_all("env", plan->env);
  add_all("remote", plan->remote_env);
  add("prepare", plan->prepare);
  add("start", plan->start);
  for (const Container& container : plan->containers) {
    const auto prefix = container.name + ": ";
    add_image(prefix, container.image);
    add(prefix + "alias", join(container.aliases, " "));
    add(prefix + "on", container.on_localhost ? "localhost" : "");
    add_all(prefix + "env", container.env);
    if (container.entrypoint)
      add(prefix + "entrypoint", "[" + join(*container.entrypoint, "|") + "]");
    if (container.command) add(prefix + "command", "[" + join(*container.command, "|") + "]");
    add(prefix + "directory", container.directory);
    add(prefix + "healthcheck", join(container.healthcheck, "|"));
    for (const int port : container.ports) add(prefix + "port", std::to_string(port));
    add(prefix + "volume", join(container.volumes, " "));
    add_all(prefix + "file", container.files);
  }
  for (const auto& what : plan->unsupported) add("without", what);
  return lines;
}

}  // namespace superagent::devcontainer
