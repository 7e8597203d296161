#include "image_variables.hpp"

#include "plan.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

using devcontainer::Variables;

// The official images point these at folders of their own, which are read-only in a sandbox.
struct WritableFolder {
  const char* variable;
  const char* in_home;
  bool has_programs = false;
};
constexpr WritableFolder writable_folders[] = {{"CARGO_HOME", "/.cargo", true},
                                               {"GOPATH", "/go", true},
                                               {"GEM_HOME", "/.gem", true},
                                               {"BUNDLE_APP_CONFIG", "/.bundle"},
                                               {"MAVEN_CONFIG", "/.m2"}};

void move_to_home(Variables& variables) {
  // With the colon, Ruby's own folders stay too.
  if (variables.contains("GEM_HOME"))
    variables.try_emplace("GEM_PATH", variables["GEM_HOME"] + ":");
  for (const auto& [variable, in_home, has_programs] : writable_folders) {
    if (!variables.contains(variable)) continue;
    const auto& folder = variables[variable] = std::string{wire::home_path} + in_home;
    if (has_programs) variables["PATH"].insert(0, folder + "/bin:");
  }
}

// The sandbox's user, network and certificates are not those that the image was made with.
bool is_the_sandboxes(const Variables::value_type& variable) {
  const auto& name = variable.first;
  return name == "HOME" || name == "USER" || name == "LOGNAME" ||
         equal_ignoring_case(name, "http_proxy") || equal_ignoring_case(name, "https_proxy") ||
         equal_ignoring_case(name, "no_proxy") || certificate_variables().contains(name);
}

}  // namespace

Variables variables_in_image(Variables of_image, const devcontainer::Plan& plan,
                             const Variables& of_operator) {
  of_image.try_emplace("PATH", default_path);
  of_image["HOME"] = wire::home_path;
  move_to_home(of_image);
  auto variables = devcontainer::variables_of(plan, std::move(of_image));
  std::erase_if(variables, is_the_sandboxes);
  const auto known = variables;
  for (const auto& [name, value] : of_operator) variables[name] = expand(value, known);
  // pip installs there when it may not write to the image.
  variables["PATH"] += std::string{":"} + wire::home_path + "/.local/bin:" + wire::programs_path;
  return variables;
}

}  // namespace superagent::machine
