#include "present/follow_up.hpp"

#include "present/wording.hpp"
#include "superagent/base/text.hpp"

namespace superagent::embedded {
extern const std::string_view follow_up_md;
}

namespace superagent::engine {

std::string follow_up_line(TicketId ticket) {
  return notice_line(ticket.str(), std::string{trim(embedded::follow_up_md)});
}

}  // namespace superagent::engine
