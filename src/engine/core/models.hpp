#pragma once

#include <string>

#include "core/context.hpp"

namespace superagent::engine {

// The named model that takes the session's steps. Empty for its role's own, also if the ticket's
// has left the config.
std::string model_name_of(const Context& context, const Session& session);
// An outside agent's model is not known here, and is taken to be like the worker's.
const ModelTraits& traits_of(const Context& context, const Session& session);

}  // namespace superagent::engine
