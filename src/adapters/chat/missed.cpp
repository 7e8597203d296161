#include "missed.hpp"

#include <algorithm>
#include <set>

#include "superagent/base/async.hpp"

namespace superagent::chat {
namespace {

std::set<std::string> threads_to_read(const Messages& history, Time since,
                                      const std::vector<std::string>& known) {
  std::set<std::string> roots{known.begin(), known.end()};
  for (const Message& message : history) {
    if (!message.place.root.empty()) continue;
    if (message.replied_at >= since) {
      roots.insert(message.id);
    } else {
      roots.erase(message.id);
    }
  }
  return roots;
}

Step reading(Service& service, const Place& place, Time since,
             const std::shared_ptr<Messages>& all) {
  return [&service, place, since, all](const Done<>& done) {
    service.replies(place, since, [all, done](const Result<Messages>& replies) {
      if (replies) all->insert(all->end(), replies->begin(), replies->end());
      if (replies || is_refused(replies)) return done({});
      done(std::unexpected{replies.error()});
    });
  };
}

}  // namespace

void read_missed(Service& service, const std::string& chat, Gap gap,
                 const std::vector<std::string>& known_threads, const Done<Messages>& done) {
  const Time lookback = gap.since - service.thread_lookback();
  const Time editable = std::min(gap.since, std::max(lookback, gap.beginning));
  const auto is_old = [gap, editable](const Message& one) {
    const bool may_be_new_request =
        one.addressee == Addressee::agent && one.changed_at >= gap.since;
    return one.created_at < (may_be_new_request ? editable : gap.since);
  };
  const auto read_threads = [=, &service](Messages history) {
    const auto all = std::make_shared<Messages>(std::move(history));
    std::vector<Step> steps;
    for (const auto& root : threads_to_read(*all, gap.since, known_threads)) {
      steps.push_back(reading(service, {chat, root}, editable, all));
    }
    in_turn(std::move(steps), then(done, [all, is_old, done] {
              std::erase_if(*all, is_old);
              sort_by_time(*all);
              done(std::move(*all));
            }));
  };
  service.history(chat, lookback, then(done, read_threads));
}

}  // namespace superagent::chat
