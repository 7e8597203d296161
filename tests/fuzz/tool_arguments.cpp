// Any text as the arguments of each of the Router's and workers' tools.
#include "fuzz.hpp"
#include "sessions/toolbox.hpp"

namespace superagent::embedded {
extern const std::string_view router_tools_json;
extern const std::string_view worker_tools_json;
extern const std::string_view recall_tools_json;
}  // namespace superagent::embedded

namespace superagent::fuzz {
namespace {

struct Tools {
  engine::Toolbox box;
  Json descriptions;
};

Tools without_code(std::string_view file) {
  const Json descriptions = parse_json(file);
  std::map<std::string, engine::Tool> tools;
  for (const Json& tool : descriptions) tools[string_at(tool, "name")] = nullptr;
  return {{{file}, tools}, descriptions};
}

void check_call(const engine::Toolbox& box, const Json& tool, std::string_view input) {
  const auto arguments =
      box.arguments_of({.name = string_at(tool, "name"), .arguments = std::string{input}});
  if (!arguments) return require(!arguments.error().cause.empty(), "a refusal says why");
  require(arguments->is_object(), "arguments are an object");
  for (const Json& key : member(member(tool, "parameters"), "required")) {
    require(!member(*arguments, key.get<std::string>()).is_null(), "what is required is there");
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const std::array all{without_code(embedded::router_tools_json),
                              without_code(embedded::worker_tools_json),
                              without_code(embedded::recall_tools_json)};
  for (const Tools& tools : all) {
    for (const Json& tool : tools.descriptions) check_call(tools.box, tool, input);
  }
}

}  // namespace superagent::fuzz
