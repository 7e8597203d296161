#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "superagent/base/json.hpp"
#include "superagent/ports/tool_specs.hpp"

namespace superagent::engine {

// A tool call whose arguments fit its schema.
struct Call {
  CallRef ref;
  Session session;
  std::string name;
  Json arguments;
  std::size_t room = 0;  // The most that its result should take.

  // Empty or zero if it was left out.
  std::string text(std::string_view key) const { return string_at(arguments, key); }
  std::int64_t number(std::string_view key) const { return integer_at(arguments, key); }
};

// The result's text, a refusal, or `pending` if `finish_call` gives the result.
// A tool refuses before it changes anything.
using ToolResult = Result<std::optional<std::string>>;
inline const ToolResult pending = std::optional<std::string>{};
inline ToolResult answer(std::string text) { return std::optional{std::move(text)}; }

using Tool = ToolResult (*)(Context&, const Call&);

// A role's tools: descriptions from config/prompts, joined with their code by name.
class Toolbox {
 public:
  Toolbox(std::initializer_list<std::string_view> descriptions, std::map<std::string, Tool> tools);

  Toolbox only(const std::set<std::string>& names) const;
  // Shows a model only what has a use with `features`. The rest still answers a call.
  std::shared_ptr<const Toolbox> offering(const Features& features) const;
  Toolbox with(std::string_view description, Tool tool) const;
  // Adds tools whose schemas are other people's. Their arguments need only be an object.
  Toolbox with(std::vector<ToolSpec> specs, Tool tool) const;

  const std::vector<ToolSpec>& specs() const { return specs_; }
  Tool tool(const std::string& name) const { return tools_.at(name); }

  // Refuses an unknown tool, and arguments that are not JSON or do not fit its schema.
  Result<Json> arguments_of(const ToolCall& call) const;

 private:
  std::vector<std::string_view> descriptions_;
  mutable std::map<Features, std::shared_ptr<const Toolbox>> offerings_;
  std::vector<ToolSpec> specs_;
  std::map<std::string, Json> schemas_;
  std::map<std::string, Tool> tools_;
};

}  // namespace superagent::engine
