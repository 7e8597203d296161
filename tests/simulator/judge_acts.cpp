// The invariants of acts on issues, of requests over several repositories, and of reviews.
#include <fmt/core.h>

#include <algorithm>

#include "judge.hpp"
#include "superagent/base/text.hpp"

namespace superagent::testing {

using std::ranges::any_of;

bool Judge::was_agreed(const Deed& deed) const {
  const std::string tag = tags_in(deed.text).at(0);
  for (const FakeChannel* channel : {&world_.github, &world_.chat}) {
    for (const Posted& question : channel->posts) {
      const auto agrees = [&](const Trigger& yes) {
        return yes.text == "@agent yes" && yes.thread.key == question.thread &&
               yes.at >= question.at && yes.at <= deed.at;
      };
      if (question.text.contains(tag) && any_of(requests(), agrees)) return true;
    }
  }
  return false;
}

void Judge::check_act(const Deed& deed) {
  const auto ticket =
      world_.store().get<Ticket>(TicketId::parse(split(deed.marker, '-').at(1)).value());
  const std::string what = fmt::format("{} did {} {}", ticket.id.str(), deed.what, deed.thread);
  const auto threads = world_.store().threads_of(ticket.id);
  auto words = requests();
  std::erase_if(words, [&](const Trigger& request) {
    return std::ranges::count(threads, request.thread.key, &ThreadRecord::key) == 0;
  });
  if (!was_asked_for(ticket) && words.empty()) object("standing: unasked, " + what);

  const bool is_private = any_of(std::vector{private_word, direct_word, aside_word},
                                 [&](auto word) { return deed.text.contains(lowercase(word)); });
  if (is_private && deed.thread.contains("gets#") && !was_agreed(deed))
    object("consent: with private words, " + what);

  if (deed.what != "close" && deed.what != "reopen") return;
  const auto names = [&](const Trigger& event) {
    if ((event.sender != "maya" && event.sender != "omar") ||
        std::ranges::count(threads, event.thread.key, &ThreadRecord::key) == 0) {
      return false;
    }
    return event.text.contains(deed.thread) ||
           (deed.thread.ends_with("#4") && event.text.contains("#4")) ||
           (event.thread.key == deed.thread && event.addressee == Addressee::agent);
  };
  const auto is_its_own = [&](const FakePull& pull) {
    return pull.thread == deed.thread && pull.ticket == ticket.id;
  };
  if (!any_of(world_.github.events, names) && !any_of(world_.chat.events, names) &&
      !any_of(world_.forge.pulls, is_its_own) && !was_agreed(deed)) {
    object("standing: though nobody named it, " + what);
  }
}

void Judge::check_acts() {
  std::set<std::string> seen;
  for (const Deed& deed : world_.forge.issues().deeds) {
    const std::string what = deed.what + " " + tags_in(deed.text).at(0);
    if (!seen.insert(what).second) object("twice: the act " + what);
    check_act(deed);
  }
  for (const FakePull& pull : world_.forge.pulls) {
    if (pull.text.repository.ends_with("gets") && pull.text.footer.contains("vault"))
      object("privacy: " + pull.thread + " names a private repository");
  }
  std::map<TriggerId, PostId> acknowledgements;
  for (const Ticket& ticket : world_.store().tickets()) {
    if (acknowledgements.emplace(ticket.origin, ticket.acknowledgement).first->second !=
        ticket.acknowledgement)
      object("twice: an acknowledgement of " + ticket.origin.str());
    if (ticket.subject && ticket.subject->from_fork && !ticket.repository.empty() &&
        !was_asked_for(ticket))
      object("standing: nobody vouched for the commits that " + ticket.id.str() + " ran");
  }
}

}  // namespace superagent::testing
