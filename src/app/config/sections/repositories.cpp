#include <fmt/core.h>

#include <algorithm>

#include "superagent/adapters/devcontainer/devcontainer.hpp"
#include "superagent/adapters/machine/images.hpp"
#include "superagent/app/config/agents.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/app/config/sections.hpp"
#include "superagent/app/config/types.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/globs.hpp"
#include "superagent/domain/placement.hpp"

// Where work is done, and in what kind of sandbox.
namespace superagent::app {
namespace {

using namespace types;

Type<std::vector<std::string>> hosts() { return list_of(normalised("hosts", normalise::host)); }

Type<std::vector<std::string>> labels() { return list_of(normalised("names", normalise::name)); }

Type<std::vector<std::string>> globs() {
  return list_of(normalised("globs", [](std::string_view typed) -> Result<std::string> {
    if (auto glob = clean_glob(typed); !glob.empty()) return glob;
    return refuse("This names no path.", R"(Write one like "tests/" or "*_test.go".)");
  }));
}

// Empty undoes an inherited choice.
Type<std::string> agent_name() {
  return normalised("name", [](std::string_view typed) {
    return trim(typed).empty() ? Result<std::string>{} : normalise::name(typed);
  });
}

Result<> check_agent_key(const Node& node, const RepositorySettings& settings,
                         const Config& config) {
  const auto known = check_agent(config, settings.agent);
  return known ? known : node.closest({"agent"}).reject(known.error());
}

// Empty undoes an inherited choice.
Type<std::string> image() {
  return then(text(), [](const Node& node, std::string& name) -> Result<> {
    name = std::string{trim(name)};
    if (name.starts_with("docker://")) name.erase(0, name.find('/') + 2);
    if (name.empty() || devcontainer::is_registry_name(name)) return {};
    if (!name.starts_with("oci:")) {
      return node.reject("This is not the name of an image.",
                         R"(Write one like "node:22" or "oci:FOLDER:TAG".)");
    }
    const auto from = std::filesystem::path{node.file}.parent_path();
    const auto tag = std::min(name.find(':', 4), name.size());
    name = "oci:" + std::string{expand_path(name.substr(4, tag - 4), from)} + name.substr(tag);
    return {};
  });
}

Type<std::string> devcontainer_path() {
  return normalised("text", [](std::string_view typed) {
    return trim(typed).empty() ? Result<std::string>{} : normalise::repository_path(typed);
  });
}

Type<Service> service() {
  using Target = Service;
  auto keys = table<Target>({
      {"name", normalised("name", normalise::name), required, FIELD(name),
       "What messages call it."},
      {"command", words(), unset, FIELD(command),
       "Runs it in the foreground. Without one, its image's own runs."},
      {"ready", text(), unset, FIELD(ready), "Repeated until it exits 0, before any job runs."},
      {"image", image(), unset, FIELD(image),
       "It then runs in a sandbox of its own, and jobs reach the image's ports."},
      {"env", map_of("NAME", normalise::variable, scalar()), unset, FIELD(env),
       "Its variables, if it has an image."},
  });
  return then(std::move(keys), [](const Node& node, Service& service) -> Result<> {
    if (!service.image.empty()) return {};
    if (service.command.empty()) {
      return node.reject("A service needs a `command` or an `image`.", "Add one of them.");
    }
    if (service.env.empty()) return {};
    return node.closest({"env"}).reject("Only a service with an `image` has variables of its own.",
                                        "Put them in the repository's `env`.");
  });
}

// A repository's own rules go ahead of those that it inherits.
Type<Policy> nested_policy() {
  return {{.name = "table"},
          [read = sections::policy().read](const Node& node, Policy& policy) -> Result<> {
            Policy own;
            if (auto result = read(node, own); !result) return result;
            if (node.find("mode")) policy.mode = own.mode;
            policy.rules.insert(policy.rules.begin(), own.rules.begin(), own.rules.end());
            return {};
          }};
}

Type<RepositoryConfig> repository() {
  using Target = RepositoryConfig;
  return table<Target>({
      {"prepare", text(), unset, FIELD(settings.recipe.prepare), "As in [workers]."},
      {"test", text(), unset, FIELD(settings.recipe.test), "As in [workers]."},
      {"lint", text(), unset, FIELD(settings.recipe.lint), "As in [workers]."},
      {"test_paths", globs(), unset, FIELD(settings.test_paths),
       "Globs of the files that are tests, for [the proof](proof.md), in place of the usual "
       "names."},
      {"review_rounds", integer(0, 10), unset, FIELD(settings.review_rounds), "As in [workers]."},
      {"network", hosts(), unset, FIELD(settings.recipe.network), "As in [workers]."},
      {"runs_on", labels(), unset, FIELD(settings.runs_on), "As in [workers]."},
      {"image", image(), unset, FIELD(settings.recipe.image),
       "The sandbox's root, in place of the host's /usr: a registry's name for an image, or "
       "`oci:FOLDER:TAG`."},
      {"devcontainer", devcontainer_path(), unset, FIELD(settings.recipe.devcontainer),
       "The path of a devcontainer.json in the repository, whose image, variables, commands and "
       "services then apply."},
      {"env", map_of("NAME", normalise::variable, scalar()), unset, FIELD(settings.recipe.env),
       "Variables for jobs, added to those of `owner/*`. Models can read them."},
      {"mounts", list_of(existing_path()), unset, FIELD(settings.recipe.mounts),
       "Toolchains outside /usr, which jobs see read-only at the same place."},
      {"services", list_of(service()), unset, FIELD(settings.recipe.services),
       "Programs that run for as long as the sandbox does, such as a database."},
      {"credentials", list_of(normalised("names", normalise::name)), unset,
       FIELD(settings.recipe.credentials), "The [credentials.NAME] that jobs may use."},
      {"agent", agent_name(), unset, FIELD(settings.agent),
       "As in [workers]; `\"\"` for superagent's own worker."},
      {"audience", normalised("name", normalise::name), unset, FIELD(settings.audience),
       "Repositories with one audience share a Router. By default `public` or `team`."},
      {"instructions", text(), unset, FIELD(settings.instructions),
       "Given to each worker, beside the repository's AGENTS.md."},
      {"protected_paths", list_of(normalised("paths", normalise::repository_path)), unset,
       FIELD(settings.protected_paths), "As in [github]."},
      {"secret_fixtures", list_of(normalised("paths", normalise::repository_path)), "[]",
       FIELD(settings.secret_fixtures),
       "Files and folders in which the agent may publish test keys and tokens."},
      {"base_branch", normalised("branch", normalise::branch), unset, FIELD(settings.base_branch),
       "Where work starts and goes, if not the default branch."},
      {"branch_prefix", normalised("text", normalise::branch_prefix), unset,
       FIELD(settings.branch_prefix),
       "How the names of the agent's branches begin, if not with `agent/`."},
      {"sign_off", boolean(), unset, FIELD(settings.sign_off),
       "Adds the agent's `Signed-off-by` line to each commit that it wrote."},
      {"ignore_checks", list_of(words()), unset, FIELD(ignore_checks), "As in [github].",
       Applies::on_restart},
      {"draft_until_green", boolean(), unset, FIELD(settings.draft_until_green), "As in [github]."},
      {"review_pulls", boolean(), unset, FIELD(settings.review_pulls), "As in [github]."},
      {"request_reviews", boolean(), unset, FIELD(settings.request_reviews), "As in [github]."},
      {"resolve_threads", boolean(), unset, FIELD(settings.resolve_threads), "As in [github]."},
      {"merge", boolean(), unset, FIELD(settings.merge), "As in [github]."},
      {"merge_max_lines", integer(1), unset, FIELD(settings.merge_max_lines), "As in [github]."},
      {"policy", nested_policy(), unset, FIELD(settings.policy),
       "`mode` and `rules`, as in [policy]. These rules are tried first."},
  });
}

Result<> check_recipe(const Node& node, const Recipe& recipe, const Config& config) {
  for (const auto& mount : recipe.mounts) {
    if (auto safe = check_mount(config, mount); !safe) {
      return node.closest({"mounts"}).reject(safe.error());
    }
  }
  for (const auto& name : recipe.credentials) {
    if (config.credentials.contains(name)) continue;
    return node.closest({"credentials"})
        .reject(fmt::format("There is no [credentials.{}].", clip(name, 20)),
                "Add that section, or correct the name.");
  }
  return {};
}

Result<> check_images(const Node& node, const RepositorySettings& settings, const Config& config) {
  if (settings.runs_on.empty()) return {};
  Recipe beyond_pods = settings.recipe;
  if (!beyond_pods.image.starts_with("oci:")) beyond_pods.image.clear();
  for (const auto& name : machines_with(config.settings, settings.runs_on)) {
    const bool has_pods = config.machine.launchers.at(name).on_demand != nullptr;
    if (has_pods && (machine::uses_images(beyond_pods) || !settings.recipe.mounts.empty())) {
      return node.closest({"runs_on"})
          .reject(
              "A pod takes a registry's `image`, but no devcontainer, mount or service with an "
              "image.",
              "Put those in the image or the pod's template, or set `runs_on = []` for this "
              "repository.");
    }
    if (!has_pods && machine::uses_images(settings.recipe)) {
      return node.closest({"runs_on"})
          .reject("Pool machines run no images or devcontainers.",
                  "Set `runs_on = []` for this repository, or do without the image.");
    }
  }
  return {};
}

Result<> read_repositories(const Reader<RepositoryConfig>& read, const Node& node, Config& config) {
  const auto members = named_members(node, normalise::repository);
  if (!members) return std::unexpected{members.error()};
  config.settings.defaults = config.defaults.settings;
  config.ignore_checks["*"] = config.defaults.ignore_checks;

  // "owner/*" sorts ahead of that owner's repositories, which start from it.
  std::map<std::string, RepositoryConfig> entries;
  for (const auto& [name, member] : *members) {
    if (auto known = check_repository(config, name); !known) return member->reject(known.error());
    const auto owner = entries.find(name.substr(0, name.find('/') + 1) + "*");
    auto entry = owner == entries.end() ? config.defaults : owner->second;
    if (auto result = read(*member, entry); !result) return result;
    if (auto safe = check_recipe(*member, entry.settings.recipe, config); !safe) return safe;
    if (auto fits = check_runs_on(*member, entry.settings.runs_on, config.settings); !fits)
      return fits;
    if (auto fits = check_images(*member, entry.settings, config); !fits) return fits;
    if (auto known = check_agent_key(*member, entry.settings, config); !known) return known;
    config.settings.repositories[name] = entry.settings;
    config.ignore_checks[name] = entry.ignore_checks;
    entries[name] = std::move(entry);
  }
  return {};
}

Result<> check_credential(const Node& node, CredentialConfig& entry) {
  auto credential = entry.credential;
  credential.secret = entry.secret.variable;  // Stands in for the secret, which is read later.
  if (auto usable = proxy::check_credential(credential); !usable)
    return node.reject(usable.error());
  return {};
}

using LocalRepositories = std::map<std::string, std::filesystem::path>;

Result<> read_local_repositories(const Node& node, LocalRepositories& repositories) {
  std::vector<std::string> paths;
  if (auto result = list_of(existing_path()).read(node, paths); !result) return result;
  for (const std::filesystem::path path : paths) {
    const auto& [name, taken] = *repositories.emplace(local_name(path), path).first;
    if (taken == path) continue;
    return node.reject(
        fmt::format("{} and {} would both be called \"{}\".", taken.string(), path.string(), name),
        "List one of them through a symbolic link with another name.");
  }
  return {};
}

}  // namespace

std::string local_name(const std::filesystem::path& folder) {
  return lowercase(folder.filename().string());
}

Type<Config> sections::repositories() {
  const auto entry = repository();
  return {{.name = "table", .keys = entry.shape.keys, .placeholder = "\"R\""},
          std::bind_front(read_repositories, entry.read)};
}

Type<Config> sections::local() {
  using Target = Config;
  return table<Target>({
      {"repositories", Type<LocalRepositories>{{.name = "list of path"}, read_local_repositories},
       "[]", FIELD(local_repositories),
       "Git repositories on this machine, each named by its folder in lower case. Work arrives "
       "there as a branch."},
  });
}

Type<Config> sections::workers() {
  using Target = Config;
  using enum Applies;
  auto keys = table<Target>({
      {"max", integer(1, 10'000), "8", FIELD(settings.max_workers),
       "How many work at once on this machine. The rest queue."},
      {"runs_on", labels(), "[]", FIELD(defaults.settings.runs_on),
       "Workspaces go to a machine of the pool that has all these labels, and not to this one."},
      {"subagent_depth", integer(0, 8), "2", FIELD(settings.subagent_depth),
       "How many levels of subagents there may be below a worker."},
      {"max_subagents", integer(1, 100), "8", FIELD(settings.max_subagents),
       "How many subagents a ticket may have at once."},
      {"agent", agent_name(), unset, FIELD(defaults.settings.agent),
       "One of [agents.NAME], which then does the work in place of superagent's own worker."},
      {"inline_ms", duration(1ms, 0, 3'600'000), "600_000", FIELD(settings.inline_wait),
       "How long `start` waits for its command. A message ends the wait sooner."},
      {"review_rounds", integer(0, 10), "2", FIELD(defaults.settings.review_rounds),
       "How often [the reviewer](reviewer.md) may send a change back; 0 turns it off."},
      {"prepare", text(), unset, FIELD(defaults.settings.recipe.prepare),
       "Installs dependencies, for a snapshot. It may reach any public host."},
      {"test", text(), unset, FIELD(defaults.settings.recipe.test),
       "Run on each commit before it is published."},
      {"lint", text(), unset, FIELD(defaults.settings.recipe.lint),
       "Checks style. It runs beside `test`, and a failure counts the same."},
      {"network", hosts(), "[]", FIELD(defaults.settings.recipe.network),
       "What jobs may reach: `host`, `*.domain` or `address:port`."},
      {"job_memory_mb", integer(16), "4096", FIELD(machine.job_memory_mb),
       "A job that uses more is stopped.", on_restart},
      {"job_processes", integer(4), "1024", FIELD(machine.job_processes),
       "The most processes that a job may have.", on_restart},
      {"disk_reserve_mb", integer(0), "1024", FIELD(machine.disk_reserve_mb),
       "Below this, no workspace is built and jobs that write are killed.", on_restart},
      {"image_mb", integer(1), "10_240", FIELD(machine.image_mb),
       "An image that is larger when unpacked is refused.", on_restart},
      {"prepare_timeout_seconds", duration(1s, 0.1, 86'400), "1800", FIELD(machine.prepare_timeout),
       "The time limit of `prepare`.", on_restart},
      {"evict_after_hours", duration(1h, 0, 100'000), "24", FIELD(settings.evict_after),
       "How long a waiting ticket keeps its whole workspace. Its work stays."},
  });
  return then(std::move(keys), [](const Node& node, Config& config) {
    if (auto known = check_agent_key(node, config.defaults.settings, config); !known) return known;
    return check_runs_on(node, config.defaults.settings.runs_on, config.settings);
  });
}

Type<std::map<std::string, CredentialConfig>> sections::credentials() {
  using Target = CredentialConfig;
  const auto method = one_of({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"});
  const auto prefix = [](std::string_view typed) -> Result<std::string> {
    return "/" + join(split(trim(typed), '/'), "/");
  };
  auto entry = table<Target>({
      {"upstream", normalised("address", normalise::url), required, FIELD(credential.upstream),
       "The one server to which requests go."},
      {"secret_env", secret_name(), required, FIELD(secret), "The variable that holds the secret."},
      {"header", words(), R"("Authorization")", FIELD(credential.header),
       "The header that carries it."},
      {"prefix", text(), R"("Bearer ")", FIELD(credential.prefix),
       "Put before the secret in that header."},
      {"methods", list_of(normalised("methods", method)), R"(["GET", "HEAD"])",
       FIELD(credential.methods), "The methods that jobs may use."},
      {"paths", list_of(normalised("paths", prefix)), R"(["/"])", FIELD(credential.paths),
       "The paths below which jobs may ask."},
  });
  return map_of("NAME", normalise::name, then(std::move(entry), check_credential));
}

}  // namespace superagent::app
