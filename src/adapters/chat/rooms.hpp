#pragma once

#include <optional>
#include <string>

#include "superagent/adapters/chat/chat.hpp"
#include "superagent/adapters/chat/service.hpp"

namespace superagent::chat {

// How chats, threads and people are known to the engine. A message in a listed chat starts a thread
// of the team's. A direct chat is one thread as a whole, so that follow-ups and "stop" find their
// work wherever in it they are typed.
class Rooms {
 public:
  Rooms(const Service& service, const Options& options) : service_{service}, options_{options} {}

  bool is_listed(const std::string& chat) const;
  Role role_of(const std::string& sender, Author author) const;

  // None for our own message, and for one that no audience may read.
  std::optional<Trigger> trigger_of(const Message& message) const;
  Note note_of(const Message& message) const;

  // From the service's own address, or "SOURCE:CHAT" or "SOURCE:CHAT/ROOT". Listed chats only.
  std::optional<Thread> thread_at(const std::string& name) const;

 private:
  Thread team_thread(const Place& place) const;

  const Service& service_;
  const Options& options_;
};

Place place_of(const Thread& thread);
// The key of the trigger that `message` gives if it addresses the agent.
std::string request_key(const Message& message);
// Where `status` shows what is wrong with one chat.
std::string part_of(const Service& service, const std::string& chat);

}  // namespace superagent::chat
