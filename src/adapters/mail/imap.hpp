#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "superagent/adapters/mail/mail.hpp"
#include "superagent/os/mail_client.hpp"

namespace superagent::mail {

// A message in the inbox. A uid means nothing under another validity.
struct Place {
  std::int64_t validity = 0;
  std::int64_t uid = 0;

  static Place parse(std::string_view text);
  std::string str() const;
};

struct Arrival {
  Place place;
  Time at{};
};

class Imap {
 public:
  Imap(os::Loop& loop, const Options& options);

  // Gives the place that the next message will have.
  void open(const std::string& mailbox, Done<Place> done);
  // Those from `first` up to but without `end`, oldest first.
  void list(const std::string& mailbox, Place first, Place end, Done<std::vector<Arrival>> done);
  // Marks it as read.
  void fetch(const std::string& mailbox, Place place, std::size_t max_bytes,
             Done<std::string> done);
  // False if the mailbox is missing.
  void holds(const std::string& mailbox, const std::string& message_id, Done<bool> done);
  // Makes the mailbox if it is missing.
  void append(const std::string& mailbox, const std::string& message, Done<> done);

 private:
  std::string url_of(const std::string& mailbox) const;
  void list_on(const std::string& mailbox, Place first, Place end, std::int64_t stride,
               std::vector<Arrival> found, Done<std::vector<Arrival>> done);

  os::MailClient client_;
  std::string url_;
};

}  // namespace superagent::mail
