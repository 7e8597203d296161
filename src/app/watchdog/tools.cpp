#include "watchdog/tools.hpp"

#include "superagent/base/json.hpp"

namespace superagent::app::watchdog {

std::vector<ToolSpec> tools_in(std::string_view file) {
  std::vector<ToolSpec> tools;
  // Ordered, since a model tends to write arguments in the order that it was shown.
  for (const auto& tool : nlohmann::ordered_json::parse(file)) {
    tools.push_back({tool.at("name"), tool.at("description"), tool.at("parameters").dump()});
  }
  return tools;
}

}  // namespace superagent::app::watchdog
