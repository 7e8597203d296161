#include "tickets/branches.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/audiences.hpp"
#include "core/queries.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/branches.hpp"

namespace superagent::engine {
namespace {

CheckoutRequest checkout_of(Context& context, const Ticket& ticket, std::optional<PullHead> pull) {
  return {.repository = ticket.repository,
          .pull = std::move(pull),
          .revisions = {context.settings.of(ticket.repository).base_branch, ticket.base_branch,
                        ticket.branch, ticket.commit, ticket.trusted_commit},
          .readable = repositories_open_to(context, readers_of(context, ticket))};
}

// Whoever asks for something on a merged pull request means its commits.
std::optional<PullHead> merged_pull(Context& context, const Ticket& ticket) {
  const auto brief = context.store.find<BriefRecord>(BriefId{ticket.origin.value()});
  if (!brief || !brief->brief.pull || brief->brief.pull->merge_commit.empty()) return {};
  if (context.store.get<ThreadRecord>(ticket.thread).repository != ticket.repository) return {};
  return brief->brief.pull;
}

}  // namespace

CheckoutRequest first_checkout(Context& context, const Ticket& ticket) {
  return checkout_of(context, ticket,
                     ticket.subject ? ticket.subject : merged_pull(context, ticket));
}

CheckoutRequest later_checkout(Context& context, const Ticket& ticket) {
  const bool of_fork = ticket.subject && ticket.subject->from_fork;
  return checkout_of(context, ticket, of_fork ? ticket.subject : std::nullopt);
}

Result<> choose_branches(const Settings& all, const Checkout& checkout, Ticket& ticket) {
  const RepositorySettings& settings = all.of(ticket.repository);
  const std::string trunk =
      settings.base_branch.empty() ? checkout.default_branch : settings.base_branch;
  if (!checkout.branches.contains(trunk)) {
    return refuse(fmt::format("{} has no branch `{}`.", ticket.repository, trunk),
                  "The operator must correct `base_branch`.");
  }
  const std::string named = ticket.base_branch;
  std::string base = named.empty() ? trunk : find_branch(named, checkout.branches);
  if (base.empty()) {
    return refuse(fmt::format("{} has no branch `{}`.", ticket.repository, first_words(named, 100)),
                  "Ask again with the branch's whole name.");
  }
  auto& subject = ticket.subject;
  // Another base than the pull request's own asks for a second pull request, such as a backport.
  if (subject && !named.empty() && base != subject->base_branch) subject.reset();
  if (subject) base = subject->base_branch;
  // Someone's pull request is fixed in place, unless that would mean writing to a fork or a trunk.
  const bool stays = subject && !subject->from_fork && subject->branch != trunk &&
                     subject->branch != checkout.default_branch;
  ticket.branch =
      stays ? subject->branch
            : free_branch(settings.branch_prefix + ticket.name, ticket.id, checkout.branches);
  ticket.base_branch = base;
  ticket.start_commit = ticket.commit = subject ? subject->commit : checkout.branches.at(base);
  // Any other branch may hold a model's commits.
  ticket.trusted_commit = checkout.trusted_commit(settings.base_branch);
  return {};
}

int current_number(Context& context, const Ticket& ticket) {
  const auto pull = latest_pull(context, ticket.id);
  if (pull && pull->branch == ticket.branch) return pull->number;
  return in_place(ticket) ? ticket.subject->number : 0;
}

std::string follow_base(Context& context, TicketId id, const PullHead& pull) {
  const std::string before = context.store.get<Ticket>(id).base_branch;
  if (pull.base_branch.empty() || pull.base_branch == before) return {};
  context.change<Ticket>(id, [&](Ticket& ticket) { ticket.base_branch = pull.base_branch; });
  return fmt::format("\nThe pull request's base is now {}, not {}.", pull.base_branch, before);
}

void take_new_branch(Context& context, TicketId id) {
  const auto pulls = context.store.pulls_of(id).size();
  context.change<Ticket>(id, [&](Ticket& ticket) {
    ticket.branch = fmt::format("{}{}-{}-{}", context.settings.of(ticket.repository).branch_prefix,
                                ticket.name, id.value(), pulls + 1);
  });
}

void follow_prefix(Context& context, const Ticket& ticket) {
  // `free_branch` may have made dashes of slashes.
  const auto flattened = [](std::string name) {
    std::ranges::replace(name, '/', '-');
    return name;
  };
  const auto wish = context.settings.of(ticket.repository).branch_prefix + ticket.name;
  if (in_place(ticket) || ticket.commit != ticket.start_commit) return;
  if (!flattened(ticket.branch).starts_with(flattened(wish))) take_new_branch(context, ticket.id);
}

}  // namespace superagent::engine
