#include "superagent/domain/audience.hpp"

namespace superagent {

bool is_one_person(std::string_view audience) { return audience.starts_with("person:"); }

bool may_read(std::string_view reader, std::string_view audience) {
  return audience == reader || audience == public_audience ||
         (audience == team_audience && is_one_person(reader));
}

}  // namespace superagent
