#include <fmt/core.h>

#include "host.hpp"
#include "runtimes.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "workflows.hpp"

namespace superagent::survey {
namespace {

struct Manager {
  std::string program;
  std::string package;  // From which npm can install it.
  std::string install;
  std::string lockfile;
};

constexpr std::string_view modern_yarn = "@yarnpkg/cli-dist";

Manager pnpm(const Project& project, std::string version) {
  if (version.empty()) {
    version = find_first(project.read(".tool-versions") + "\n" + project.read("mise.toml"),
                         R"(^pnpm[\s="']+(\d+(?:\.\d+)*))");
  }
  if (version.empty()) {
    version = find_first(join(action_inputs(project, "pnpm/", "version"), "\n"),
                         R"(^[v^~]?(\d+(?:\.\d+)*))");
  }
  if (version.empty()) {
    const auto format = find_first(project.read("pnpm-lock.yaml"), R"(^lockfileVersion: '?(\d+))");
    version = format == "5" ? "7" : format == "6" ? "8" : "10";
  }
  return {"pnpm", "pnpm@" + version, "pnpm install --frozen-lockfile", "pnpm-lock.yaml"};
}

Manager yarn(const Project& project, const std::string& version) {
  if (!project.read("yarn.lock").contains("\n__metadata:")) {
    return {"yarn", "yarn@1", "yarn install --frozen-lockfile", "yarn.lock"};
  }
  return {"yarn", fmt::format("{}@{}", modern_yarn, version.empty() ? "4" : version),
          "yarn install --immutable", "yarn.lock"};
}

Manager manager_of(const Project& project, const Json& manifest) {
  const auto named = string_at(manifest, "packageManager");
  const auto version = find_first(named, R"(@(\d[\d.]*))");
  const auto may_be = [&](const char* name) { return named.empty() || named.starts_with(name); };
  if (may_be("pnpm@") && project.has("pnpm-lock.yaml")) return pnpm(project, version);
  if (may_be("yarn@") && project.has("yarn.lock")) return yarn(project, version);
  if (named.starts_with("pnpm@") || project.has("pnpm-workspace.yaml")) {
    auto unlocked = pnpm(project, version);
    unlocked.install = "pnpm install --no-lockfile";
    return unlocked;
  }
  for (const char* lockfile : {"npm-shrinkwrap.json", "package-lock.json"}) {
    if (project.has(lockfile)) return {"npm", "", "npm ci --prefer-offline --no-audit", lockfile};
  }
  return {"npm", "", "npm install --no-package-lock --no-audit", ""};
}

void add_yarn_settings(const Manager& manager, const std::string& registry, Draft& draft) {
  if (!manager.package.starts_with(modern_yarn)) return draft.set("YARN_REGISTRY", registry);
  draft.set("YARN_NPM_REGISTRY_SERVER", registry);
  // It reads neither the usual proxy variables nor no_proxy.
  if (registry.starts_with("http://")) {
    draft.set("YARN_UNSAFE_HTTP_WHITELIST", find_first(registry, "//([^:/]+)"));
  }
  draft.set("YARN_HTTP_PROXY", "${http_proxy}");
  draft.set("YARN_HTTPS_PROXY", "${https_proxy}");
}

void add_registries(const Project& project, const Manager& manager, Draft& draft) {
  const auto own_settings = project.read(".npmrc") + "\n" + project.read(".yarnrc.yml");
  draft.allow(
      find_all(own_settings, R"(^\s*[^#;\s]*registry(?:Server)?\s*[=:]\s*"?(http[^\s"]+))"));
  draft.allow(find_all(project.read(manager.lockfile),
                       R"((?:resolved"?:?|tarball:) "?((?:git\+)?http[^\s",}]+))"));

  // A variable would overrule the project's own choice.
  const bool chosen =
      !find_first(own_settings, R"(^\s*(registry|npmRegistryServer)\s*[=:])").empty();
  const auto settings = parse_json(ask({"npm", "config", "list", "--json"}));
  if (!settings.is_object()) return;
  for (const auto& [key, value] : settings.items()) {
    if (key.starts_with('@') && key.ends_with(":registry") && value.is_string()) {
      draft.set_up("npm config set " + shell_word(key + "=" + draft.registry(value)));
    }
  }
  if (chosen) return;
  const auto registry = draft.registry(string_at(settings, "registry"));
  draft.set("NPM_CONFIG_REGISTRY", registry);
  if (manager.program == "pnpm") draft.set("PNPM_CONFIG_REGISTRY", registry);
  if (manager.program == "yarn") add_yarn_settings(manager, registry, draft);
}

void add_manager(const Manager& manager, Draft& draft) {
  if (manager.package.empty()) return;
  draft.add_to_path("${HOME}/.local/bin");
  draft.set_up(fmt::format(
      "{{ test -x ~/.local/bin/{} || npm install --global --no-audit --prefix ~/.local {}; }}",
      manager.program, manager.package));
}

bool has_script(const Json& manifest, const char* name) {
  const auto script = string_at(member(manifest, "scripts"), name);
  return !script.empty() && !script.contains("no test specified");
}

// Runs that script of each package of a workspace that has it. Empty if this is no workspace.
std::string for_each_package(const Project& project, const Json& manifest, const Manager& manager,
                             const std::string& script) {
  if (manager.program == "pnpm") {
    const bool is_workspace = read_yaml(project.path("pnpm-workspace.yaml")).contains("packages");
    return is_workspace ? "pnpm --recursive --if-present run " + script : "";
  }
  if (!manifest.contains("workspaces")) return {};
  if (manager.package.starts_with(modern_yarn))
    return "yarn workspaces foreach --all run " + script;
  // Yarn 1 would fail on a package without the script.
  return "npm run " + script + " --workspaces --if-present";
}

bool depends_on_any(const Json& manifest, const Words& packages) {
  for (const char* section : {"dependencies", "devDependencies"}) {
    for (const auto& package : packages) {
      if (member(manifest, section).contains(package)) return true;
    }
  }
  return false;
}

}  // namespace

void add_npm_registries(Draft& draft) { add_registries(no_project, {}, draft); }

bool survey_node(const Project& project, Draft& draft) {
  if (!project.has("package.json")) return false;
  const auto manifest = parse_json(project.read("package.json"));
  const auto manager = manager_of(project, manifest);
  const auto usual = ask({"node", "--print", "process.execPath"});
  // Not the whole prefix: its etc/npmrc may hold a token.
  draft.add_toolchain(choose_runtime(Language::node, usual, project, draft),
                      {"bin", "lib", "include"});
  add_registries(project, manager, draft);
  add_manager(manager, draft);
  // Test runners would otherwise watch for changes, and installers ask questions.
  draft.set("CI", "true");
  draft.ignore(project, {"node_modules"});
  if (manager.package.starts_with(modern_yarn))
    draft.ignore(project, {".pnp.*", "install-state.gz"});
  draft.prepare(project, {manager.install});
  if (has_script(manifest, "test")) {
    draft.test(project, {manager.program + " test"});
  } else if (const auto all = for_each_package(project, manifest, manager, "test"); !all.empty()) {
    // Packages import each other's build products.
    draft.test(project,
               {has_script(manifest, "build") ? manager.program + " run build && " + all : all});
  }
  if (has_script(manifest, "lint")) draft.lint(project, {manager.program + " run lint"});
  // Karma looks only for Google's build, which is outside /usr.
  if (!draft.in_image && depends_on_any(manifest, {"karma-chrome-launcher"})) {
    draft.set("CHROME_BIN", "chromium");
    draft.require("chromium");
  }
  draft.wants_postgres |= depends_on_any(manifest, {"pg", "postgres", "pg-promise", "slonik"});
  return true;
}

}  // namespace superagent::survey
