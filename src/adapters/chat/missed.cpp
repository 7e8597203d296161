#include "missed.hpp"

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
      if (replies || replies.error().kind == ErrorKind::permanent) return done({});
      done(std::unexpected{replies.error()});
    });
  };
}

}  // namespace

void read_missed(Service& service, const std::string& chat, Time since,
                 const std::vector<std::string>& known_threads, const Done<Messages>& done) {
  const auto read_threads = [&service, chat, since, known_threads, done](Messages history) {
    const auto all = std::make_shared<Messages>(std::move(history));
    std::vector<Step> steps;
    for (const auto& root : threads_to_read(*all, since, known_threads)) {
      steps.push_back(reading(service, {chat, root}, since, all));
    }
    in_turn(std::move(steps), then(done, [all, since, done] {
              std::erase_if(*all, [&](const Message& one) { return one.created_at < since; });
              sort_by_time(*all);
              done(std::move(*all));
            }));
  };
  service.history(chat, since - service.thread_lookback(), then(done, read_threads));
}

}  // namespace superagent::chat
