#pragma once

#include <functional>
#include <memory>
#include <string>

#include "superagent/domain/settings.hpp"
#include "superagent/os/http_client.hpp"
#include "superagent/ports/source.hpp"

namespace superagent::calendar {

inline constexpr std::string_view source_name = "calendar";

struct Options {
  std::string url;  // Of an ICS file. A secret.
  std::string user;
  std::string password;
  Duration poll_interval = 5min;
  Duration reminder = 15min;      // Zero for none.
  std::string time_zone = "UTC";  // For times that name none, and for all that is shown.
  Account owner;
};

// A mailed invitation, change or cancellation, in words.
struct Invitation {
  std::string uid;  // Empty if it could not be read.
  std::string text;
};

// One person's calendar, which is only ever read.
class Calendar : public Source {
 public:
  virtual const Account& owner() const = 0;
  // With its conflicts. Waits for the first try at reading the calendar, and else answers at once.
  virtual void describe(std::string ics, std::function<void(Invitation)> done) = 0;
};

// Results go to the owner through `outlet`, the source of the owner's account.
std::unique_ptr<Calendar> make_calendar(os::Loop& loop, os::HttpClient& http, Source& outlet,
                                        Options options);

// For where no calendar is configured.
Invitation describe_invitation(std::string_view ics);

// Gives an address as it is fetched: https, also for webcal, or http on loopback. Errors never
// repeat it.
Result<std::string> spell_url(std::string_view typed);
Result<std::string> spell_time_zone(std::string_view typed);

}  // namespace superagent::calendar
