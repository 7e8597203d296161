#include "superagent/domain/ticket.hpp"

#include "superagent/base/text.hpp"

namespace superagent {

Rest rest_after(ReportStatus status, bool has_open_pull, bool silent) {
  // Nobody knows of a silent ticket, so nobody would answer its question.
  if (status == ReportStatus::blocked && !silent) {
    return {TicketState::waiting, WaitReason::blocked};
  }
  if (has_open_pull) return {TicketState::waiting, WaitReason::review};
  return {status == ReportStatus::failed ? TicketState::failed : TicketState::done};
}

std::string ticket_name(std::string_view wish) {
  constexpr std::size_t max_bytes = 48;
  if (wish.starts_with("agent/")) wish.remove_prefix(6);
  std::string name;
  for (const char letter : lowercase(wish.substr(0, max_bytes))) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      name += letter;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "work" : name;
}

}  // namespace superagent
