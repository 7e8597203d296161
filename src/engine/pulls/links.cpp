#include "pulls/links.hpp"

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::engine {
namespace {

bool may_name(Context& context, const Ticket& ticket, const Ticket& other) {
  return may_read(context.audience_of(ticket.repository), context.audience_of(other.repository));
}

void add_links(Context& context, const Ticket& ticket) {
  const auto pull = latest_pull(context, ticket.id);
  // The text of a person's pull request is theirs.
  if (!pull || !pull->open || in_place(ticket)) return;
  for (const std::string& line : links_of(context, ticket))
    enqueue(context, forge_lane(ticket.id), effect::LinkPull{pull->id, line});
}

}  // namespace

std::vector<std::string> links_of(Context& context, const Ticket& ticket) {
  std::vector<std::string> lines;
  for (const Ticket& other : siblings_of(context, ticket)) {
    const auto pull = latest_pull(context, other.id);
    if (pull && pull->number != 0 && may_name(context, ticket, other))
      lines.push_back("Goes with " + pull->url + ".");
  }
  return lines;
}

void link_pulls(Context& context, const Ticket& ticket) {
  // Its own too, since two may have been on their way at once.
  add_links(context, ticket);
  for (const Ticket& other : siblings_of(context, ticket)) add_links(context, other);
}

Result<> check_discretion(Context& context, const Ticket& ticket, const std::string& text) {
  for (const Ticket& other : siblings_of(context, ticket)) {
    // A local repository's short name may be any word.
    if (!other.repository.contains('/') || may_name(context, ticket, other)) continue;
    if (lowercase(text).contains(other.repository) &&
        !ticket.repository.contains(other.repository)) {
      return refuse("nothing was published: this repository's readers may not know of " +
                        other.repository + ".",
                    "Leave it out of the title and the body.");
    }
  }
  return {};
}

void perform(Context& context, const Attempt& attempt, const effect::LinkPull& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  Tracker* tracker = attempt.forge(context.store, pull.repository).tracker();
  if (!tracker) return attempt.finish([] {});
  tracker->add_to_footer(pull.repository, pull.number, effect.line, attempt.done());
}

}  // namespace superagent::engine
