#include "watchdog/tools.hpp"

#include "superagent/base/json.hpp"

namespace superagent::app::watchdog {

std::vector<ToolSpec> tools_in(std::string_view file) {
  std::vector<ToolSpec> tools;
  for (const Json& tool : parse_json(file)) {
    tools.push_back({string_at(tool, "name"), string_at(tool, "description"),
                     dump_json(member(tool, "parameters"))});
  }
  return tools;
}

}  // namespace superagent::app::watchdog
