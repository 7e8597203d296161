// Turns a workspace's recipe into a sandbox's setup: mounts, variables, limits and network routes.
#pragma once

#include "superagent/adapters/machine/machine.hpp"
#include "superagent/wire/messages.hpp"

namespace superagent::machine {

inline constexpr const char* default_path =
    "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";
inline constexpr const char* unproxied_hosts = "localhost,127.0.0.1,::1";

// Where the connections to one listener inside a sandbox lead.
struct Route {
  enum class Kind { proxy, credential, loopback, handler, addition };

  Kind kind;
  wire::Listener listener;
  std::string credential;
};

// To the folder that a computer's owner has shared.
inline bool is_visit(const Workspace& workspace) {
  return !workspace.machine.empty() && workspace.repository.empty();
}

// The same for every start of a workspace's sandbox, so that files may hold the addresses.
std::vector<Route> routes_of(const Recipe& recipe);

wire::Limits limits_of(const Options& options);

// With nothing of the daemon's own machine.
wire::Setup setup_of(const Recipe& recipe, const Options& options);
// Fails if the sandbox would show the daemon's own files.
Result<wire::Setup> local_setup_of(const Workspace& workspace, const Options& options,
                                   const std::filesystem::path& directory);

// Names the author, as a developer's own settings would.
std::string git_config_of(const Workspace& workspace);

// Those of the daemon's that name certificates, with the paths that these have in a sandbox.
std::map<std::string, std::string> certificate_variables();
// Replaces $NAME and ${NAME} where `known` has NAME.
std::string expand(std::string_view value, const std::map<std::string, std::string>& known);

// The host's, also inside an image.
std::string own_shell(const Workspace& workspace);
// "NAME=value". For the daemon's own commands, on which the recipe has no effect.
std::vector<std::string> own_environment(const Workspace& workspace);

enum class ProxyUse { if_listed, always };
bool offers_proxy(const Recipe& recipe, ProxyUse proxy);
std::vector<std::string> job_environment(const Workspace& workspace, ProxyUse proxy,
                                         std::map<std::string, std::string> added = {});

wire::Run shell_command(std::string command, std::vector<std::string> environment);

}  // namespace superagent::machine
