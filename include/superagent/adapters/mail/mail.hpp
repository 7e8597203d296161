#pragma once

#include <memory>
#include <string>
#include <vector>

#include "superagent/adapters/calendar/calendar.hpp"
#include "superagent/os/loop.hpp"
#include "superagent/ports/source.hpp"

namespace superagent::mail {

inline constexpr std::string_view source_name = "mail";

// Addresses are in lower case.
struct Options {
  std::string address;
  std::string imap_url;  // Scheme, host and port.
  std::string smtp_url;
  std::string user;
  std::string password;
  std::string authserv_id;
  std::vector<std::string> allow;
  std::vector<std::string> people;  // More who are answered, though they may not ask by themselves.
  Duration poll_interval = 30s;
  std::string mailbox = "INBOX";
  std::string drafts = "Drafts";
  std::string sent = "Sent";
};

class Mail : public Source {
 public:
  // Before `start`. Invitations are then checked against `calendar`, and are its owner's business.
  virtual void consult(calendar::Calendar& calendar) = 0;
};

std::unique_ptr<Mail> make_mail(os::Loop& loop, Options options);

// The address in "Mona <Mona@example.com>" or the like, as senders are spelt.
Result<std::string> spell_address(std::string_view typed);

}  // namespace superagent::mail
