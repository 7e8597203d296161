#include "superagent/adapters/devcontainer/devcontainer.hpp"

#include "compose.hpp"
#include "superagent/adapters/devcontainer/documents.hpp"
#include "superagent/base/text.hpp"

namespace superagent::devcontainer {
namespace {

constexpr std::size_t max_environment_bytes = std::size_t{2} << 20;

// clang-format off
const std::set<std::string_view> known_keys{
    "build", "containerEnv", "context", "dockerComposeFile", "dockerFile", "features", "image",
    "onCreateCommand", "postCreateCommand", "postStartCommand", "remoteEnv", "runServices",
    "service", "updateContentCommand", "workspaceFolder",
    // These are for an editor, or make no difference in a sandbox.
    "$schema", "appPort", "containerUser", "customizations", "extensions", "forwardPorts",
    "hostRequirements", "init", "name", "otherPortsAttributes", "overrideCommand",
    "overrideFeatureInstallOrder", "portsAttributes", "remoteUser", "settings", "shutdownAction",
    "updateRemoteUserUID", "userEnvProbe", "waitFor", "workspaceMount"};
// clang-format on

// ${kind}, ${kind:name} or ${kind:name:fallback}.
struct Placeholder {
  std::string kind;
  std::string name;
  std::optional<std::string> fallback;
};

// A placeholder stays if `value_of` has nothing for it.
std::string substitute(std::string_view text,
                       const std::function<std::optional<std::string>(Placeholder)>& value_of) {
  std::string result;
  for (auto end = text.find('}'); end != text.npos; end = text.find('}')) {
    const auto piece = text.substr(0, end + 1);
    text.remove_prefix(piece.size());
    std::optional<std::string> value;
    const auto start = piece.rfind("${");
    if (start != piece.npos) {
      const std::string inner{piece.substr(start + 2, end - start - 2)};
      const auto first = inner.find(':');
      const auto second = first == inner.npos ? first : inner.find(':', first + 1);
      value =
          value_of({inner.substr(0, first),
                    first == inner.npos ? "" : inner.substr(first + 1, second - first - 1),
                    second == inner.npos ? std::nullopt : std::optional{inner.substr(second + 1)}});
    }
    result += value ? std::string{piece.substr(0, start)} + *value : std::string{piece};
  }
  return result.append(text);
}

void substitute_all(Reading& reading, Json& value, const std::string& folder_name) {
  const auto value_of = [&](const Placeholder& found) -> std::optional<std::string> {
    if (found.kind.ends_with("WorkspaceFolder")) return std::string{checkout};
    if (found.kind == "localWorkspaceFolderBasename") return folder_name;
    if (found.kind == "containerWorkspaceFolderBasename") return std::string{checkout.substr(1)};
    if (found.kind == "devcontainerId") return "superagent";
    if (found.kind != "localEnv" && found.kind != "env") return {};
    if (!found.fallback) reading.leave_out("the host's variable " + found.name);
    return found.fallback.value_or("");
  };
  change_strings(value, [&](std::string_view text) { return substitute(text, value_of); });
}

// The members of a table may run in any order.
void add_commands(const Json& command, std::vector<std::string>& lines) {
  if (command.is_object()) {
    for (const Json& each : command) add_commands(each, lines);
  } else if (command.is_array() && !command.empty()) {
    lines.push_back(shell_line(texts_of(command)));
  } else if (!trim(text_of(command)).empty()) {
    lines.push_back("sh -c " + shell_line({text_of(command)}));
  }
}

std::string commands(const Json& settings, std::initializer_list<const char*> keys) {
  std::vector<std::string> lines;
  for (const char* key : keys) add_commands(member(settings, key), lines);
  return join(lines, " && ");
}

void add_variables(const Json& table, Variables& variables) {
  if (!table.is_object()) return;
  for (const auto& [name, value] : table.items()) {
    if (!value.is_null()) variables[name] = text_of(value);
  }
}

Image image_of(Reading& reading, const std::string& folder, const Json& settings) {
  const Json& build = member(settings, "build");
  // The keys outside `build` are the older ones.
  const auto either = [&](const char* key, const char* older) {
    return member(build, key).is_string() ? string_at(build, key) : string_at(settings, older);
  };
  auto image = reading.image(string_at(settings, "image"), folder,
                             either("dockerfile", "dockerFile"), either("context", "context"));
  reading.leave_out_others(build, {"args", "cacheFrom", "context", "dockerfile", "target"},
                           " in `build`");
  if (image.dockerfile.empty()) return image;
  image.target = string_at(build, "target");
  add_variables(member(build, "args"), image.arguments);
  return image;
}

// Variables may spell out where an editor would put the checkout.
void point_at_checkout(const std::string& folder, Variables& variables) {
  for (auto& [name, value] : variables) {
    if ((value + "/").starts_with(folder + "/")) value.replace(0, folder.size(), checkout);
  }
}

}  // namespace

Result<Plan> plan_of(const std::string& repository, const std::string& path, const ReadFile& read) {
  Reading reading{read};
  auto settings = reading.open(path, parse_jsonc);
  const auto folder = folder_of(path);
  const auto folder_name = repository.substr(repository.rfind('/') + 1);
  for (const auto& feature : texts_of(member(settings, "features"))) {
    reading.leave_out("the feature " + feature);
  }
  reading.leave_out_others(settings, known_keys);
  settings.erase("customizations");
  for (auto& [key, value] : settings.items()) {
    if (known_keys.contains(key)) substitute_all(reading, value, folder_name);
  }

  auto plan = settings.contains("dockerComposeFile")
                  ? read_compose(reading, folder, settings)
                  : Plan{.image = image_of(reading, folder, settings)};
  add_variables(member(settings, "containerEnv"), plan.env);
  add_variables(member(settings, "remoteEnv"), plan.remote_env);
  auto place = string_at(settings, "workspaceFolder");
  if (place.size() < 2) place = "/workspaces/" + folder_name;
  for (auto* variables : {&plan.env, &plan.remote_env}) point_at_checkout(place, *variables);
  plan.prepare =
      commands(settings, {"onCreateCommand", "updateContentCommand", "postCreateCommand"});
  plan.start = commands(settings, {"postStartCommand"});
  return reading.finish(std::move(plan));
}

Variables variables_of(const Plan& plan, Variables of_image) {
  auto variables = std::move(of_image);
  std::size_t inserted = 0;
  for (const auto* layer : {&plan.env, &plan.remote_env}) {
    const auto before = variables;
    const auto value_of = [&](const Placeholder& found) -> std::optional<std::string> {
      if (found.kind != "containerEnv") return {};
      const auto known = before.find(found.name);
      if (known == before.end()) return found.fallback.value_or("");
      // No program could be started with more.
      if ((inserted += known->second.size()) > max_environment_bytes) return {};
      return known->second;
    };
    for (const auto& [name, value] : *layer) variables[name] = substitute(value, value_of);
  }
  return variables;
}

}  // namespace superagent::devcontainer
