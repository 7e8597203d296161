// The last look, before a pull request opens, for another one that closes the same issue.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/targets.hpp"
#include "pulls/publish.hpp"
#include "sessions/session.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/references.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_issues = 5;

std::set<int> issues_of(Context& context, const Ticket& ticket, const Publication& publication) {
  auto numbers = issues_closed_by(publication.body, ticket.repository);
  numbers.resize(std::min(numbers.size(), max_issues));
  const auto own = parse_target(context, context.store.get<ThreadRecord>(ticket.thread).url, "");
  if (own && own->repository == ticket.repository && own->number != 0 && !ticket.subject)
    numbers.push_back(own->number);
  return {numbers.begin(), numbers.end()};
}

// A request that names a pull request, or comes after we have named it, wants another all the same.
// Later words show no such thing: they may be "never mind".
bool is_known(Context& context, const Ticket& ticket, const Fix& fix) {
  const auto names_it = [&](const std::string& text) {
    return std::ranges::any_of(references_in(text), [&](const std::string& reference) {
      const std::string number = fmt::format("#{}", fix.number);
      return reference == fix.url || reference == number ||
             equal_ignoring_case(reference, ticket.repository + number);
    });
  };
  const auto request = context.store.get<TriggerRecord>(ticket.origin);
  const auto told_of_it = [&](const PostRecord& post) {
    return post.at < request.received_at && names_it(post.text);
  };
  return request.is_explicit() &&
         (names_it(request.text) ||
          std::ranges::any_of(context.store.posts_in(ticket.thread), told_of_it));
}

bool is_duplicate(Context& context, const Ticket& ticket, const Fix& fix) {
  // The work began with that one in place, so it did not suffice.
  if (fix.merged_at && *fix.merged_at < ticket.created_at) return false;
  for (const Ticket& part : context.store.tickets_from(ticket.origin)) {
    if (std::ranges::count(context.store.pulls_of(part.id), fix.url, &PullRecord::url) > 0)
      return false;
  }
  return !(ticket.subject && ticket.subject->number == fix.number) &&
         !is_known(context, ticket, fix);
}

Next after_search(Context& context, const effect::FindDuplicates& effect,
                  const std::vector<Fix>& fixes) {
  const Ticket ticket = ticket_of(context, effect.call);
  std::set<std::string> found;
  for (const Fix& fix : fixes) {
    if (is_duplicate(context, ticket, fix))
      found.insert(fmt::format("{} ({})", fix.url, fix.merged_at ? "merged" : "open"));
  }
  Publication publication = effect.publication;
  publication.duplicates = join({found.begin(), found.end()}, " and ");
  if (found.empty() || !ticket.silent)
    return go_on(step_towards_push(context, effect.call, publication));
  finish_call(context, effect.call,
              refuse("nothing was pushed: this issue already has " + *publication.duplicates + ".",
                     "Report `dropped`."));
  return finished;
}

}  // namespace

void perform(Context& context, const Attempt& attempt, const effect::FindDuplicates& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  Tracker* tracker = attempt.forge(context.store, ticket.repository).tracker();
  const auto fixes = std::make_shared<std::vector<Fix>>();
  std::vector<Step> steps;
  for (const int issue :
       tracker ? issues_of(context, ticket, effect.publication) : std::set<int>{}) {
    steps.emplace_back([=](const Done<>& done) {
      tracker->find_fixes(ticket.repository, issue, [=](const Result<std::vector<Fix>>& found) {
        if (!found && found.error().kind != ErrorKind::permanent)
          return done(std::unexpected{found.error()});
        if (found) std::ranges::copy(*found, std::back_inserter(*fixes));
        done({});
      });
    });
  }
  in_turn(std::move(steps), attempt.then([&context, effect, fixes] {
    return after_search(context, effect, *fixes);
  }));
}

}  // namespace superagent::engine
