#include "plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "superagent/base/text.hpp"
#include "superagent/os/tcp.hpp"
#include "superagent/os/url.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using Variables = std::map<std::string, std::string>;

// Above the ports that the kernel hands out. The credentials' ports follow it.
constexpr int proxy_port = 61080;

// The operator's choice of certificates, as the common tools take it.
constexpr const char* certificate_names[] = {
    "SSL_CERT_FILE",      "SSL_CERT_DIR", "CURL_CA_BUNDLE",      "GIT_SSL_CAINFO",
    "REQUESTS_CA_BUNDLE", "PIP_CERT",     "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO"};

struct Certificates {
  std::map<std::string, std::string> targets;  // By source, so that variables share a mount.
  Variables variables;
};

Certificates certificates() {
  Certificates found;
  for (const std::string name : certificate_names) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) continue;
    std::vector<std::string> inside;
    for (const auto& path :
         name == "SSL_CERT_DIR" ? split(value, ':') : std::vector<std::string>{value}) {
      std::error_code missing;
      const std::string source = fs::canonical(path, missing);
      if (missing) continue;
      const auto target = fmt::format("/etc/certificates/{}", found.targets.size());
      inside.push_back(found.targets.try_emplace(source, target).first->second);
    }
    if (!inside.empty()) found.variables[name] = join(inside, ":");
  }
  return found;
}

bool lies_in(const fs::path& inner, const fs::path& outer) {
  std::error_code ignored;
  const auto transport =
      fs::weakly_canonical(inner, ignored).lexically_relative(fs::weakly_canonical(outer, ignored));
  return !transport.empty() && *transport.begin() != "..";
}

std::string address_of(const Route& route) {
  return fmt::format("http://{}:{}", route.listener.address, route.listener.port);
}

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::string credential_variable(std::string name) {
  for (char& character : name) {
    character = is_name_character(character) ? static_cast<char>(std::toupper(character)) : '_';
  }
  return "SUPERAGENT_CREDENTIAL_" + name + "_URL";
}

Variables own_variables() {
  return {{"PATH", default_path}, {"HOME", wire::home_path}, {"USER", "sandbox"},
          {"LOGNAME", "sandbox"}, {"SHELL", "/bin/bash"},    {"LANG", "C.UTF-8"},
          {"TERM", "dumb"},       {"PAGER", "cat"},          {"GIT_PAGER", "cat"},
          {"EDITOR", "true"},     {"GIT_EDITOR", "true"},    {"GIT_TERMINAL_PROMPT", "0"}};
}

// They outrank every setting, also one that a test makes for its own repository.
Variables author_variables(const Workspace& workspace) {
  return {{"GIT_AUTHOR_NAME", workspace.author_name},
          {"GIT_AUTHOR_EMAIL", workspace.author_email},
          {"GIT_COMMITTER_NAME", workspace.author_name},
          {"GIT_COMMITTER_EMAIL", workspace.author_email}};
}

std::vector<std::string> assignments(const Variables& variables) {
  std::vector<std::string> lines;
  for (const auto& [name, value] : variables) lines.push_back(name + "=" + value);
  return lines;
}

}  // namespace

std::vector<Route> routes_of(const Recipe& recipe) {
  std::vector<Route> routes{{Route::Kind::proxy, {"127.0.0.1", proxy_port}}};
  for (const auto& name : recipe.credentials) {
    routes.push_back(
        {Route::Kind::credential, {"127.0.0.1", proxy_port + std::ssize(routes)}, name});
  }
  // Clients pass a proxy by for loopback addresses, so each listed one is also there inside.
  for (const auto& entry : recipe.network) {
    const auto host = os::parse_host(trim(entry));
    if (!host || host->port == 0 || !os::is_loopback(host->name)) continue;
    routes.push_back({Route::Kind::loopback,
                      {host->name == "localhost" ? "127.0.0.1" : host->name, host->port}});
  }
  return routes;
}

wire::Limits limits_of(const Options& options) {
  return {options.job_memory_mb, options.job_processes, options.disk_reserve_mb};
}

wire::Setup setup_of(const Recipe& recipe, const Options& options) {
  wire::Setup setup{.limits = limits_of(options)};
  for (const auto& route : routes_of(recipe)) setup.listeners.push_back(route.listener);
  for (const auto& path : recipe.mounts) {
    auto target = fs::path{path}.lexically_normal();
    setup.mounts.push_back({path, target.has_filename() ? target : target.parent_path()});
  }
  return setup;
}

Result<wire::Setup> local_setup_of(const Workspace& workspace, const Options& options,
                                   const fs::path& directory) {
  auto setup = setup_of(workspace.recipe, options);
  setup.directory = directory;
  std::vector<std::string> shown = workspace.recipe.mounts;
  for (const auto& [source, target] : certificates().targets) {
    setup.mounts.push_back({source, target});
    shown.push_back(source);
  }
  shown.emplace_back("/usr");
  for (const auto& path : shown) {
    if (!lies_in(options.directory, path) && !lies_in(path, options.directory)) continue;
    return fail(ErrorKind::needs_operator,
                fmt::format("Sandboxes see {}, which would expose the workspaces in {}.", path,
                            options.directory.string()),
                "Change `mounts` or `state_dir`.");
  }
  setup.mounts.push_back({workspace.mirror, wire::mirror_path});
  return setup;
}

std::string git_config_of(const Workspace& workspace) {
  std::ostringstream config;
  config << "[user]\n\tname = " << std::quoted(first_words(workspace.author_name, 500))
         << "\n\temail = " << std::quoted(first_words(workspace.author_email, 500)) << "\n";
  return config.str();
}

Variables certificate_variables() { return certificates().variables; }

std::string expand(std::string_view value, const Variables& known) {
  std::string result;
  while (value.contains('$')) {
    result += value.substr(0, value.find('$'));
    value.remove_prefix(value.find('$') + 1);
    const bool braced = value.starts_with('{');
    const auto start = value.begin() + (braced ? 1 : 0);
    const auto end = std::find_if_not(start, value.end(), is_name_character);
    const auto found = known.find({start, end});
    if (found == known.end() || (braced && (end == value.end() || *end != '}'))) {
      result += '$';
      continue;
    }
    result += found->second;
    value = {end + (braced ? 1 : 0), value.end()};
  }
  return result.append(value);
}

std::string own_shell(const Workspace& workspace) {
  return std::string{workspace.recipe.image.empty() ? "/bin" : wire::programs_path} + "/sh";
}

std::vector<std::string> own_environment(const Workspace& workspace) {
  auto variables = own_variables();
  variables.merge(author_variables(workspace));
  if (!workspace.recipe.image.empty()) variables["PATH"] = wire::programs_path;
  return assignments(variables);
}

bool offers_proxy(const Recipe& recipe, ProxyUse proxy) {
  return proxy == ProxyUse::always || !recipe.network.empty();
}

std::vector<std::string> job_environment(const Workspace& workspace, ProxyUse proxy,
                                         Variables added) {
  auto variables = own_variables();
  // In a shared folder git's settings name its owner.
  if (is_visit(workspace)) variables.merge(author_variables(workspace));
  if (workspace.machine.empty()) variables.merge(certificate_variables());
  const auto routes = routes_of(workspace.recipe);
  if (offers_proxy(workspace.recipe, proxy)) {
    for (const char* name : {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"}) {
      variables[name] = address_of(routes.front());
    }
    variables["no_proxy"] = variables["NO_PROXY"] = unproxied_hosts;
    // Maven and Gradle ignore those. Since 3.9 Maven must also be told to heed Java's properties.
    variables["MAVEN_OPTS"] = variables["GRADLE_OPTS"] = fmt::format(
        "-Dhttp.proxyHost={0} -Dhttp.proxyPort={1} -Dhttps.proxyHost={0} -Dhttps.proxyPort={1} "
        "-Daether.connector.http.useSystemProperties=true",
        routes.front().listener.address, routes.front().listener.port);
  }
  for (const auto& route : routes) {
    if (route.kind != Route::Kind::credential) continue;
    variables[credential_variable(route.credential)] = address_of(route);
  }
  const auto known = variables;
  for (const auto& [name, value] : workspace.recipe.env) variables[name] = expand(value, known);
  added.merge(variables);
  return assignments(added);
}

wire::Run shell_command(std::string command, std::vector<std::string> environment) {
  return {{"/bin/bash", "-c", std::move(command)}, std::move(environment)};
}

}  // namespace superagent::machine
