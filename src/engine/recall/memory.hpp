#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "superagent/base/json_fwd.hpp"

// What people asked the agent to keep in mind.
namespace superagent::engine {

inline const std::string team_scope = "team";
inline std::string repository_scope(const std::string& name) { return "repository:" + name; }
std::string person_scope(const Context& context, const TriggerRecord& trigger);

Result<MemoryId> remember(Context& context, Memory memory);
void forget(Context& context, const Memory& memory);

// The newest of `scopes`, in that order, that `audience` may read and `role` has room for.
Json recall_memories(Context& context, SessionRole role, const std::string& audience,
                     const std::vector<std::string>& scopes);

}  // namespace superagent::engine
