#include "superagent/domain/audience.hpp"

namespace superagent {

bool may_read(std::string_view reader, std::string_view audience) {
  return audience == reader || audience == public_audience ||
         (audience == team_audience && reader.starts_with("person:"));
}

}  // namespace superagent
