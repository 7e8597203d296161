#pragma once

#include <nlohmann/json_fwd.hpp>

namespace superagent {

using Json = nlohmann::json;

}  // namespace superagent
