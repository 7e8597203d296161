// Images' names, manifests and settings. An error's cause follows the image's name.
#pragma once

#include "superagent/adapters/devcontainer/devcontainer.hpp"

namespace superagent::machine {

struct ImageName {
  // "oci:FOLDER:TAG", or a registry's name.
  explicit ImageName(std::string_view text);

  // For skopeo. With `digest`, the manifest of that digest where one can be asked for.
  std::string address(const std::string& digest = {}) const;

  bool is_local = false;
  bool is_on_loopback = false;
  std::string repository;  // Of a local one, all the text.
  std::string version;     // Empty, ":TAG" or "@DIGEST".
};

struct Manifest {
  std::string ours;        // Of a list of images: the digest of the one for this machine.
  std::int64_t bytes = 0;  // Of one image: its layers, as they are downloaded.
};
Result<Manifest> read_manifest(std::string_view json);

struct ImageSettings {
  devcontainer::Variables env;
  std::vector<std::string> entrypoint;
  std::vector<std::string> command;
  std::string directory;
  std::vector<int> ports;  // TCP.
  std::vector<std::string> volumes;
};
// Fails if the image cannot run on this machine.
Result<ImageSettings> read_settings(std::string_view json);

bool is_digest(std::string_view text);

}  // namespace superagent::machine
