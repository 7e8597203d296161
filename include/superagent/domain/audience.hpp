#pragma once

#include <string_view>

namespace superagent {

// An audience is who can see a thread: one of these two, "person:NAME", or a name from the config.
// A source gives "person:SOURCE:LOGIN"; the engine puts in the name from [people].
inline constexpr std::string_view public_audience = "public";
inline constexpr std::string_view team_audience = "team";

bool is_one_person(std::string_view audience);

// A narrower audience may read a wider one, never the reverse.
bool may_read(std::string_view reader, std::string_view audience);

}  // namespace superagent
