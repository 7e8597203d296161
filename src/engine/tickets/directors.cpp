#include "tickets/directors.hpp"

#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

std::string prefix_of(TicketId id) { return "directors/" + id.str() + "/"; }
std::string list_of(TicketId id) { return prefix_of(id) + "list"; }
std::string visited(TicketId id) { return prefix_of(id) + "visited"; }

void add(Store& store, TicketId id, const Account& account) {
  const std::string list = store.fact(list_of(id)).value_or("\n");
  const std::string line = account.source + ":" + first_words(account.login, 200) + "\n";
  if (!list.contains("\n" + line)) store.set_fact(list_of(id), list + line);
}

}  // namespace

Account author_of(const TriggerRecord& trigger) {
  return {trigger.role == Role::allowed && !trigger.edited ? trigger.source : "", trigger.sender};
}

std::vector<Account> directors_of(Store& store, const Ticket& ticket) {
  std::vector directors{author_of(store.get<TriggerRecord>(ticket.origin))};
  for (const std::string& line : split(store.fact(list_of(ticket.id)).value_or(""), '\n')) {
    const auto colon = line.find(':');
    directors.push_back({line.substr(0, colon), line.substr(colon + 1)});
  }
  return directors;
}

void add_director(Store& store, TicketId id, const TriggerRecord& trigger) {
  if (trigger.role != Role::system && trigger.role != Role::review_bot) {
    add(store, id, author_of(trigger));
  }
}

void inherit_directors(Store& store, TicketId id, const Ticket& from) {
  for (const Account& account : directors_of(store, from)) add(store, id, account);
}

void mark_visited(Store& store, TicketId id) { store.set_fact(visited(id), ""); }

bool has_visited(Store& store, TicketId id) { return store.fact(visited(id)).has_value(); }

void forget_directors(Store& store, TicketId id) { store.erase_facts(prefix_of(id)); }

}  // namespace superagent::engine
