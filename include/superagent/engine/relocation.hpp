#pragma once

#include <functional>
#include <optional>
#include <string>

#include "superagent/store/store.hpp"

namespace superagent {

// For a store that may have been moved or restored; called before the engine starts on it. `locate`
// gives the path that a mirror has now, or none if it is gone. A ticket whose mirror is gone
// fetches its repository anew when it next works, and goes on from what it last published.
Result<> relocate_mirrors(
    Store& store, const std::function<std::optional<std::string>(const std::string&)>& locate);

}  // namespace superagent
