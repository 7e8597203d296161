#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "superagent/base/error.hpp"
#include "superagent/domain/workspace.hpp"

// What `init` proposes, from a look at a repository and at this machine. These functions read the
// operator's environment and home and ask the installed tools, so they block.
namespace superagent::survey {

struct Proposal {
  Recipe recipe;                   // Empty if no known kind of project is there.
  std::vector<std::string> notes;  // What the operator should know of it.
};

// Fails, with the cause, if the image cannot be pulled.
using CheckImage = std::function<Result<>(const std::string& image)>;

// `checkout` is a folder that holds the repository's files.
Proposal propose_recipe(const std::filesystem::path& checkout, const CheckImage& check_image);

// The `network`, `env` and `prepare` with which a sandbox uses this machine's package registries.
Recipe propose_registries();

// How many workers this machine's memory can carry when a job may use `job_memory_mb`. At least 1.
int propose_max_workers(std::int64_t job_memory_mb);

}  // namespace superagent::survey
