#include "pulls/pull_text.hpp"

#include <fmt/core.h>

#include "core/identity.hpp"
#include "core/queries.hpp"
#include "pulls/links.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {

PullText text_for(Context& context, const Ticket& ticket, const Publication& publication) {
  const auto thread = context.store.get<ThreadRecord>(ticket.thread);
  const std::string login =
      forge_login(context, {thread.source, ticket.requester}, ticket.repository);
  // The address of a narrower thread, or who wrote there, is not for the repository's readers.
  const bool in_the_open = may_read(context.audience_of(ticket.repository), thread.audience);
  const std::string who = !login.empty() ? (ticket.speculative ? "" : "@") + login
                          : in_the_open  ? ticket.requester
                                         : "a member of the team";
  const std::string origin = fmt::format(
      "{} {}{}.",
      ticket.speculative ? "Nobody asked for this; it follows a message from" : "Requested by", who,
      in_the_open && !thread.url.empty() ? " in " + thread.url : "");

  auto footer = links_of(context, ticket);
  footer.insert(footer.begin(), {origin, publication.evidence});

  const auto pull = latest_pull(context, ticket.id);
  const bool reviewable = pull && pull->branch == ticket.branch && pull->reviewable;
  const bool awaits_green = context.settings.of(ticket.repository).draft_until_green && !reviewable;
  return {.repository = ticket.repository,
          .branch = ticket.branch,
          .base_branch = ticket.base_branch,
          .title = log::redact(publication.title),
          .body = log::redact(publication.body),
          .footer = log::redact(join(footer, "\n\n")),
          .draft = publication.draft || publication.tests_failed || awaits_green,
          .assignee = ticket.speculative ? "" : login};
}

}  // namespace superagent::engine
