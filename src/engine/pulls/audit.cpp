#include "pulls/audit.hpp"

#include <algorithm>

#include "core/attempt.hpp"
#include "core/queue.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/log.hpp"
#include "superagent/domain/references.hpp"
#include "superagent/ports/tracker.hpp"
#include "superagent/store/overview.hpp"

namespace superagent::engine {
namespace {

// A later revert is more likely a change of mind than a fault of the change.
constexpr Duration revert_window = 14 * 24h;
// A revert can be committed on a branch before the merge that it undoes.
constexpr Duration lead_time = 24h;
constexpr int pulls_per_round = 200;

struct Findings {
  std::map<PullId, Result<Landing>> landings;
  std::map<std::string, Result<std::vector<CommitMessage>>> reverts;  // By base branch.
};

std::string lane_of(const std::string& repository) { return "audit " + repository; }

template <class T>
bool may_pass(const Result<T>& result) {
  if (!result) log::info("A merge was not audited. {}", result.error().message());
  return !result && result.error().kind != ErrorKind::permanent;
}

void record(Context& context, PullRecord& pull, const Findings& findings) {
  if (const auto read = findings.landings.find(pull.id); read != findings.landings.end()) {
    if (may_pass(read->second)) return;
    if (read->second) {
      pull.touched = read->second->touched;
      pull.review_rounds = read->second->review_rounds;
      pull.landed = read->second->commits;
    }
  }
  const auto found = findings.reverts.find(context.store.get<Ticket>(pull.ticket).base_branch);
  if (found == findings.reverts.end() || may_pass(found->second)) return;
  pull.audited_at = context.now();
  pull.reverted = found->second && std::ranges::any_of(*found->second, [&](const auto& commit) {
                    return commit.at <= pull.closed_at + revert_window &&
                           reverts(commit.text, pull.repository, pull.number, pull.landed);
                  });
}

// A step that keeps its outcome, good or bad.
template <class T, class Call>
Step keeping(Result<T>& place, Call call) {
  return [&place, call](const Done<>& done) {
    call([&place, done](Result<T> result) {
      place = std::move(result);
      done({});
    });
  };
}

}  // namespace

void audit_merges(Context& context, const std::string& repository) {
  // One that has begun knows nothing of this merge.
  const auto first = context.store.first_in_lane(lane_of(repository));
  if (first && first->state != EffectState::running) return;
  enqueue(context, lane_of(repository), effect::AuditMerges{repository});
}

void audit_all_merges(Context& context) {
  for (const auto& name : Overview{context.store}.repositories_with_unsettled_merges(revert_window))
    audit_merges(context, name);
}

void perform(Context& context, const Attempt& attempt, const effect::AuditMerges& effect) {
  const std::string& repository = effect.repository;
  const auto known = context.store.repository(repository);
  if (!known || !known->listed) return attempt.finish([] {});
  Forge& forge = attempt.forge(context.store, repository);
  const auto pulls =
      Overview{context.store}.unsettled_merges(repository, revert_window, pulls_per_round);
  const auto findings = std::make_shared<Findings>();
  std::vector<Step> steps;
  std::map<std::string, Time> oldest;
  for (const PullRecord& pull : pulls) {
    const auto base = context.store.get<Ticket>(pull.ticket).base_branch;
    Time& since = oldest.try_emplace(base, pull.closed_at).first->second;
    since = std::min(since, pull.closed_at);
    if (pull.touched || !forge.tracker()) continue;
    steps.push_back(keeping(findings->landings[pull.id], [=, &forge](Done<Landing> done) {
      forge.tracker()->read_landing(repository, pull.number, std::move(done));
    }));
  }
  for (const auto& entry : oldest) {
    steps.push_back(keeping(findings->reverts[entry.first], [=, &forge](auto done) {
      forge.find_reverts(repository, entry.first, entry.second - lead_time, std::move(done));
    }));
  }
  in_turn(std::move(steps), attempt.then([&context, pulls, findings] {
    for (const PullRecord& pull : pulls) {
      context.change<PullRecord>(pull.id,
                                 [&](PullRecord& stored) { record(context, stored, *findings); });
    }
  }));
}

}  // namespace superagent::engine
