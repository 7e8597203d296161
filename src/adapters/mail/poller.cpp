#include "poller.hpp"

#include <fmt/core.h>

#include "superagent/base/async.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/log.hpp"
#include "threads.hpp"

namespace superagent::mail {

Poller::Poller(Office& office)
    : office_{office},
      timer_{office.loop},
      rest_{[this](const Result<>& outcome) { rest(outcome); }} {}

// Another mailbox has a first start of its own.
std::string Poller::cursor_key(std::string_view name) const {
  const Options& options = office_.options;
  return fmt::format("mail/{}/{}", digest(options.address + " " + options.mailbox), name);
}

void Poller::poll() {
  office_.imap.open(office_.options.mailbox, then(rest_, [this](Place end) { catch_up(end); }));
}

void Poller::catch_up(Place end) {
  const auto cursor = office_.intake->cursor(cursor_key("next"));
  if (!cursor) {
    return store({.cursors = {{cursor_key("since"), format_time(system_now())}}}, end,
                 [this] { rest({}); });
  }
  const Place next = Place::parse(*cursor);
  if (next.validity != end.validity) {
    log::info("the mailbox has a new UIDVALIDITY; looking through it again");
    return store({.cursors = {{cursor_key("renumbered"), end.str()}}}, {end.validity, 1},
                 [this, end] { catch_up(end); });
  }
  if (next.uid >= end.uid) return rest({});
  office_.intake->ready(std::string{source_name});
  end_ = end;
  office_.imap.list(office_.options.mailbox, next, end,
                    then(rest_, [this](const std::vector<Arrival>& arrivals) {
                      arrivals_.assign(arrivals.begin(), arrivals.end());
                      take_next();
                    }));
}

// In a renumbered mailbox, triggers' keys tell what was handled. Only its dates tell what was there
// before the first start.
bool Poller::is_old(Place place, Time written) const {
  const auto stored = [&](std::string_view name) {
    return office_.intake->cursor(cursor_key(name)).value_or("");
  };
  return place.uid < Place::parse(stored("renumbered")).uid &&
         written < parse_time(stored("since"));
}

void Poller::take_next() {
  while (!arrivals_.empty() && is_old(arrivals_.front().place, arrivals_.front().at))
    arrivals_.pop_front();
  if (arrivals_.empty()) return store({}, end_, [this] { rest({}); });
  office_.read(arrivals_.front().place,
               then(rest_, [this](const Letter& letter) { take(letter); }));
}

void Poller::take(const Letter& letter) {
  const Arrival arrival = arrivals_.front();
  if (is_old(arrival.place, letter.date.value_or(arrival.at)) ||
      office_.intake->has_trigger(std::string{source_name}, key_of(office_, letter))) {
    return pass({});
  }
  if (!letter.invitation) return pass(delivery_of(office_, letter, arrival, std::nullopt));
  const auto described = [=, this](const calendar::Invitation& invitation) {
    pass(delivery_of(office_, letter, arrival, invitation));
  };
  // Following an event's rules can take seconds, which not everybody may cause.
  if (!office_.knows_sender(letter))
    return described({.text = "A stranger's invitation, not read: " + letter.subject});
  if (!office_.calendar) return described(calendar::describe_invitation(*letter.invitation));
  office_.calendar->describe(*letter.invitation, described);
}

void Poller::pass(Delivery delivery) {
  const Place next{end_.validity, arrivals_.front().place.uid + 1};
  arrivals_.pop_front();
  store(std::move(delivery), next, [this] { take_next(); });
}

void Poller::store(Delivery delivery, Place next, std::function<void()> go_on) {
  delivery.cursors[cursor_key("next")] = next.str();
  office_.intake->receive(std::move(delivery), then(rest_, [go_on](const Tally&) { go_on(); }));
}

void Poller::rest(const Result<>& outcome) {
  const std::string source{source_name};
  office_.intake->set_problem(source, outcome ? std::nullopt : std::optional{outcome.error()});
  office_.intake->ready(source);
  // Servers lock an account whose login keeps failing.
  const bool refused = !outcome && outcome.error().kind == ErrorKind::needs_operator;
  timer_.start(office_.options.poll_interval * (refused ? 10 : 1), [this] { poll(); });
}

}  // namespace superagent::mail
