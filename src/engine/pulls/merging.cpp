#include "pulls/merging.hpp"

#include <utility>

#include "core/attempt.hpp"
#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t kept_pushes = 50;
constexpr int max_update_failures = 5;

const std::string& approved_head(const PullRecord& pull) {
  return pull.updated.empty() ? pull.approved : pull.updated;
}

void after_update(Context& context, const effect::UpdateBranch& effect, const std::string& head) {
  if (head.empty()) return;
  const auto pull = context.change<PullRecord>(effect.pull, [&](PullRecord& stored) {
    if (approved_head(stored) == effect.commit) stored.updated = head;
    if (stored.head == effect.commit) move_head(stored, head);
  });
  context.store.add_own_commit(pull.ticket, head);
  // Its checks may have been quicker than this outcome.
  merge_if_due(context, pull);
}

}  // namespace

void merge_if_due(Context& context, const PullRecord& pull) {
  if (pull.approved.empty() || approved_head(pull) != pull.green) return;
  if (!in_place(context.store.get<Ticket>(pull.ticket)))
    enqueue(context, forge_lane(pull.ticket), effect::UpdateBranch{pull.id, pull.green});
  if (context.settings.of(pull.repository).merge)
    enqueue(context, forge_lane(pull.ticket), effect::Merge{pull.id, pull.green});
}

void move_head(PullRecord& pull, const std::string& commit) {
  pull.superseded.push_back(std::exchange(pull.head, commit));
  if (pull.superseded.size() > kept_pushes) pull.superseded.erase(pull.superseded.begin());
}

void perform(Context& context, const Attempt& attempt, const effect::UpdateBranch& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  Tracker* tracker = attempt.forge(context.store, pull.repository).tracker();
  if (!tracker || !pull.open || approved_head(pull) != effect.commit ||
      attempt.failures() > max_update_failures)
    return attempt.finish([] {});
  tracker->update_branch(
      pull.repository, pull.number, effect.commit,
      attempt.then<std::string>(
          std::bind_front(after_update, std::ref(context), effect),
          [&context, pull](const Error& error) {
            if (!context.store.add_topic(pull.ticket, "behind")) return;
            say(context, pull.thread,
                "A rule wants this branch to be up to date, and I could not see to that. " +
                    error.message(),
                pull.ticket);
          }));
}

void perform(Context& context, const Attempt& attempt, const effect::Merge& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  const RepositorySettings& settings = context.settings.of(pull.repository);
  if (!pull.open || !settings.merge || approved_head(pull) != effect.commit)
    return attempt.finish([] {});
  attempt.forge(context.store, pull.repository)
      .merge(pull.repository, pull.number, effect.commit, pull.approved, settings.merge_max_lines,
             attempt.done([&context, pull, effect](const Error& error) {
               const auto topic = "merge " + digest(effect.commit + error.cause);
               if (!context.store.add_topic(pull.ticket, topic)) return;
               say(context, pull.thread, "I have not merged it. " + error.message(), pull.ticket);
             }));
}

void perform(Context& context, const Attempt& attempt, const effect::DeleteBranch& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  attempt.forge(context.store, pull.repository)
      .delete_branch(pull.repository, pull.number, attempt.done());
}

}  // namespace superagent::engine
