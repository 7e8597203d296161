#include "proposal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "superagent/adapters/machine/images.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/wait_for.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/process.hpp"

namespace superagent::app {
namespace {

// skopeo's last words are a log record: time="..." level=fatal msg="...".
std::string complaint_in(std::string errors) {
  constexpr std::string_view field = " msg=";
  if (const auto start = errors.rfind(field); start != std::string::npos) {
    std::istringstream{errors.substr(start + field.size())} >> std::quoted(errors);
  }
  return first_words(errors, 400);
}

// Asks for the manifest only.
Result<> check_image(os::Loop& loop, const std::string& image) {
  os::Command command{.arguments = {"skopeo", "inspect", "--raw"}};
  if (machine::loopback_registry(image)) command.arguments.emplace_back("--tls-verify=false");
  command.arguments.push_back("docker://" + image);
  const auto exit =
      wait_for<os::Exit>(loop, [&](auto done) { os::run(loop, command, {.timeout = 30s}, done); });
  if (exit && exit->ok()) return {};
  const auto why = !exit             ? exit.error().cause
                   : exit->timed_out ? "It timed out."
                                     : complaint_in(exit->errors);
  return refuse(fmt::format("{} cannot be pulled: {}", image, why));
}

// A devcontainer's images are fetched in a sandbox, which reaches loopback only if that is listed.
void allow_registries(const std::vector<std::string>& images, Recipe& recipe) {
  for (const auto& image : images) {
    const auto host = machine::loopback_registry(image);
    if (host && std::ranges::count(recipe.network, *host) == 0) recipe.network.push_back(*host);
  }
}

}  // namespace

Result<Recipe> propose_recipe(Trial& trial, const std::string& repository,
                              const Checkout& checkout) {
  const ScratchDirectory files{trial.directory.path()};
  // Links come out as plain files, so that none leads the survey out of the folder.
  const os::Command command{.arguments = {"git", "-c", "core.symlinks=false", "--git-dir",
                                          checkout.mirror, "--work-tree", files.path(), "read-tree",
                                          "--reset", "-u", checkout.base_commit}};
  const auto exit = wait_for<os::Exit>(
      trial.loop, [&](auto done) { os::run(trial.loop, command, {.timeout = 10min}, done); });
  if (!exit) return std::unexpected{exit.error()};
  if (!exit->ok()) return refuse(first_words(exit->errors, 300));
  std::vector<std::string> images;
  auto proposal = survey::propose_recipe(files.path(), [&](const std::string& image) {
    images.push_back(image);
    return check_image(trial.loop, image);
  });
  if (!proposal.recipe.devcontainer.empty()) allow_registries(images, proposal.recipe);
  for (const auto& note : proposal.notes)
    print(fmt::format("{}: {}", repository, note), Colour::yellow);
  return std::move(proposal.recipe);
}

}  // namespace superagent::app
