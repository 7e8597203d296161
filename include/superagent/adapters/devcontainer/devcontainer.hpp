// Reads a repository's devcontainer.json, and the Compose files that it names.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "superagent/base/error.hpp"

namespace superagent::devcontainer {

// Where editors look for the file, after which they try .devcontainer/*/devcontainer.json.
inline constexpr const char* usual_paths[] = {".devcontainer/devcontainer.json",
                                              ".devcontainer.json"};
inline constexpr std::size_t max_file_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_containers = 8;

using Variables = std::map<std::string, std::string>;

// Either `name` or `dockerfile` is set. Paths are from the repository's root, which is ".".
struct Image {
  std::string name;  // In a registry.
  std::string dockerfile;
  std::string context;
  std::string target;
  Variables arguments;

  bool operator==(const Image&) const = default;
};

// A Compose service other than the one in which people work.
struct Container {
  std::string name;
  Image image;
  std::vector<std::string> aliases;  // More names under which it is reached.
  bool on_localhost = false;         // It is reached there too.
  Variables env;
  // If there is none, the image's.
  std::optional<std::vector<std::string>> entrypoint;
  std::optional<std::vector<std::string>> command;
  std::string directory;
  std::vector<std::string> healthcheck;  // A program and its arguments.
  std::vector<int> ports;                // Besides those that the image exposes.
  std::vector<std::string> volumes;      // Folders that it may write, besides the image's volumes.
  Variables files;  // By their place inside: paths in the repository, of which it gets copies.
};

struct Plan {
  Image image;
  Variables env;
  // Set after those. A value may hold ${containerEnv:NAME}, for `variables_of` to replace.
  Variables remote_env;
  std::string prepare;  // For bash: onCreateCommand, updateContentCommand and postCreateCommand.
  std::string start;    // For bash: postStartCommand.
  std::vector<Container> containers;     // Each after those that it depends on.
  std::vector<std::string> unsupported;  // What was asked for and is left out, each in few words.
};

// A file of the repository, by its path from the root.
using ReadFile = std::function<std::optional<std::string>(const std::string& path)>;

// Depends on nothing but its arguments. The error names the file, the cause and the remedy.
Result<Plan> plan_of(const std::string& repository, const std::string& path, const ReadFile& read);

// The plan's variables on top of those of its image.
Variables variables_of(const Plan& plan, Variables of_image);

// Paths, or patterns for git, that cover all that a build copies from the repository.
std::vector<std::string> inputs_of(const Image& image, std::string_view dockerfile);

// Such as "node:22" or "registry.example.com/team/base@sha256:…".
bool is_registry_name(std::string_view name);
// For sh: the words, each quoted.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace superagent::devcontainer
