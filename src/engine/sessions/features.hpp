#pragma once

#include <string>
#include <string_view>

#include "core/context.hpp"
#include "superagent/ports/tool_specs.hpp"

// A session is shown only the tools, arguments and lines of its prompt that it can use.
namespace superagent::engine {

// They head each request, so they must not change in the course of a ticket: that would cost all
// that the provider has cached.
Features features_of(Context& context, const Session& session);

// Keeps a line that starts with "{NEEDS} " only if the features meet those needs.
std::string fit_prompt(std::string_view prompt, const Features& features);

}  // namespace superagent::engine
