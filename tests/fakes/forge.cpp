#include "fakes/forge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace superagent::testing {
namespace {

const std::string trunk = "trunk";
constexpr int first_number = 101;

}  // namespace

std::string FakeForge::commit_on(const std::vector<std::string>& parents) {
  const std::string commit = fmt::format("c{}", ancestors_.size());
  auto& ancestors = ancestors_[commit];
  first_parents_[commit] = parents.front();
  for (const std::string& parent : parents) {
    if (parent.empty()) continue;
    ancestors.insert(parent);
    ancestors.insert(ancestors_.at(parent).begin(), ancestors_.at(parent).end());
  }
  return commit;
}

std::string FakeForge::squash(const std::string& head, const std::string& parent) {
  return squashed_.emplace(commit_on({parent}), head).first->first;
}

bool FakeForge::has_changes_of(const std::string& commit, const std::string& other) const {
  return contains(commit, other) || std::ranges::any_of(squashed_, [&](const auto& entry) {
           return contains(commit, entry.first) && has_changes_of(entry.second, other);
         });
}

std::string FakeForge::newest_within(const std::string& tip,
                                     const std::vector<std::string>& commits) const {
  const auto has_it = [&](const std::string& commit) { return contains(commit, tip); };
  if (std::ranges::any_of(commits, has_it)) return tip;
  return first_parents_.contains(tip) ? newest_within(first_parents_.at(tip), commits) : "";
}

std::string FakeForge::tip(const std::string& repository, const std::string& branch) const {
  const auto found = branches_.find({repository, branch});
  if (found != branches_.end()) return found->second;
  return branch == trunk ? "base" : "";
}

std::string FakeForge::head_of(const FakePull& pull) const {
  return channel_.pulls.at(pull.thread).commit;
}

bool FakeForge::contains(const std::string& commit, const std::string& ancestor) const {
  return ancestor.empty() || commit == ancestor || ancestors_.at(commit).contains(ancestor);
}

FakePull& FakeForge::numbered(int number) {
  return pulls.at(static_cast<std::size_t>(number - first_number));
}

FakePull& FakeForge::add_pull(const PullText& text, bool from_fork) {
  const int number = first_number + static_cast<int>(pulls.size());
  const std::string key = fmt::format("{}#{}", text.repository, number);
  channel_.pulls[key] = {
      number,           true,   from_fork, tip(text.repository, text.branch), text.branch,
      text.base_branch, "agent"};
  return pulls.emplace_back(FakePull{text, number, key, channel_.thread(key).url});
}

void FakeForge::announce_push(const FakePull& pull) {
  channel_.announce(pull.thread,
                    {.kind = TriggerKind::pushed, .text = "Pushed.", .commit = head_of(pull)});
}

void FakeForge::move_branch(const std::string& repository, const std::string& branch,
                            const std::string& commit) {
  branches_[{repository, branch}] = commit;
  for (const FakePull& pull : pulls) {
    if (pull.open && pull.text.repository == repository && pull.text.branch == branch) {
      channel_.pulls.at(pull.thread).commit = commit;
      if (reviewed_at.contains(pull.thread)) announce_push(pull);
    }
  }
}

FakePull& FakeForge::person_opens(const std::string& author, const std::string& repository,
                                  const std::string& branch, bool from_fork) {
  move_branch(repository, branch, commit_on({tip(repository, trunk)}));
  FakePull& pull = add_pull({repository, branch, trunk, "By " + author}, from_fork);
  channel_.pulls.at(pull.thread).author = author;
  persons_commits.insert(head_of(pull));
  channel_.write(pull.thread, author, "My change.", {.kind = TriggerKind::pull_opened});
  return pull;
}

std::string FakeForge::person_pushes(const FakePull& pull) {
  numbered(pull.number).touched = true;
  const std::string commit = commit_on({head_of(pull)});
  persons_commits.insert(commit);
  timeline_.note("person", fmt::format("pushes {} to {}", commit, pull.thread));
  move_branch(pull.text.repository, pull.text.branch, commit);
  return commit;
}

void FakeForge::person_removes_head(const FakePull& pull) {
  const std::string head = head_of(pull);
  if (contains(tip(pull.text.repository, trunk), head)) return;
  timeline_.note("person", fmt::format("removes {} from {}", head, pull.thread));
  removed_.insert(head);
  move_branch(pull.text.repository, pull.text.branch, first_parents_.at(head));
}

void FakeForge::person_retargets(FakePull& pull, const std::string& base) {
  move_branch(pull.text.repository, base, tip(pull.text.repository, trunk));
  pull.text.base_branch = channel_.pulls.at(pull.thread).base_branch = base;
}

void FakeForge::person_retitles(FakePull& pull, const std::string& title) {
  pull.text.title = title;
  pull.retitled = true;
}

void FakeForge::person_closes(FakePull& pull, const std::string& merged_by) {
  pull.open = channel_.pulls.at(pull.thread).open = false;
  pull.merged_by = merged_by;
  pull.merged_at = timeline_.now();
  const std::string& repository = pull.text.repository;
  const bool merged = !merged_by.empty();
  if (merged) move_branch(repository, trunk, commit_on({tip(repository, trunk), head_of(pull)}));
  if (merged) channel_.pulls.at(pull.thread).merge_commit = tip(repository, trunk);
  channel_.announce(pull.thread, {.kind = TriggerKind::closed,
                                  .text = merged ? "Merged." : "Closed.",
                                  .verdict = merged ? Verdict::merged : Verdict::none});
}

void FakeForge::person_reopens(FakePull& pull) {
  pull.reopened = pull.open = channel_.pulls.at(pull.thread).open = true;
  channel_.announce(pull.thread, {.kind = TriggerKind::reopened, .text = "Reopened."});
}

void FakeForge::falls_behind(FakePull& pull) {
  pull.is_behind = true;
  channel_.announce(
      pull.thread,
      {.kind = TriggerKind::conflict, .verdict = Verdict::behind, .commit = head_of(pull)});
}

std::string FakeForge::update(FakePull& pull, const std::string& commit) {
  if (pull.open && head_of(pull) == commit && std::exchange(pull.is_behind, false)) {
    const std::string merged = commit_on({commit, tip(pull.text.repository, trunk)});
    updates[merged] = commit;
    move_branch(pull.text.repository, pull.text.branch, merged);
  }
  const auto made = updates.find(head_of(pull));
  return made != updates.end() && made->second == commit ? made->first : "";
}

void FakeForge::checks_end(FakePull& pull, Verdict verdict, const std::string& commit) {
  const std::string checked = commit.empty() ? head_of(pull) : commit;
  if (checked == head_of(pull)) pull.green = verdict == Verdict::passed ? checked : "";
  channel_.announce(pull.thread, {.kind = TriggerKind::check,
                                  .text = fmt::format("unit {} on {}", name_of(verdict), checked),
                                  .verdict = verdict,
                                  .commit = checked});
}

Trigger FakeForge::person_reviews(const FakePull& pull, const std::string& sender, Verdict verdict,
                                  const std::string& text, std::vector<InlineComment> comments) {
  return channel_.write(pull.thread, sender, text,
                        {.kind = TriggerKind::review,
                         .verdict = verdict,
                         .commit = head_of(pull),
                         .comments = std::move(comments)});
}

void FakeForge::checkout(const CheckoutRequest& request, Done<Checkout> done) {
  const auto act = [this, repository = request.repository] {
    Checkout checkout{"/mirrors/" + repository, trunk, tip(repository, trunk), instructions};
    checkout.skills = skills;
    checkout.author_name = "agent";
    for (const auto& [name, commit] : branches_) {
      if (name.first == repository) checkout.branches[name.second] = commit;
    }
    checkout.branches[trunk] = checkout.base_commit;
    return checkout;
  };
  timeline_.call<Checkout>("checkout", act, std::move(done));
}

Result<> FakeForge::check_push(const Pushed& push) const {
  const auto brings_back = [&](const std::string& commit) { return contains(push.commit, commit); };
  if (std::ranges::any_of(removed_, brings_back)) {
    return refuse("Someone has removed a commit.", "Fetch and rebase.");
  }
  const std::string old = tip(push.repository, push.branch);
  if (contains(push.commit, old) || old == push.replaced) return {};
  return refuse("Someone has pushed to the branch.", "Fetch and merge their commits.");
}

bool FakeForge::may_replace(const Candidate& candidate, const std::string& old) const {
  if (candidate.rewriting == Rewriting::none || contains(candidate.commit, old)) return false;
  const auto may_go = [&](const std::string& commit) {
    return contains(candidate.commit, commit) ||
           contains(tip(candidate.repository, trunk), commit) ||
           std::ranges::count(candidate.own_commits, commit) > 0 ||
           (!candidate.replaceable.empty() && contains(candidate.replaceable, commit));
  };
  return may_go(old) && std::ranges::all_of(ancestors_.at(old), may_go);
}

void FakeForge::admit(const Candidate& candidate, Done<Admission> done) {
  const auto act = [this, candidate]() -> Result<Admission> {
    if (contains(tip(candidate.repository, trunk), candidate.commit)) {
      return refuse("There is nothing new.");
    }
    const std::string old = tip(candidate.repository, candidate.branch);
    Admission admission{candidate.commit, candidate.branch, may_replace(candidate, old) ? old : ""};
    const auto fits = check_push(
        {candidate.repository, candidate.branch, candidate.commit, {}, admission.replaces});
    if (!fits) return std::unexpected{fits.error()};
    admitted_[candidate.commit] = candidate.ticket;
    admission.own_commits = {candidate.commit};
    std::ranges::copy(ancestors_.at(candidate.commit), std::back_inserter(admission.own_commits));
    std::erase_if(admission.own_commits, [&](const std::string& commit) {
      return persons_commits.contains(commit) || contains(tip(candidate.repository, trunk), commit);
    });
    return admission;
  };
  timeline_.call<Admission>("admit", act, std::move(done));
}

void FakeForge::show_commits(const std::string&, const std::string& commit,
                             Done<std::string> done) {
  timeline_.call<std::string>(
      "show_commits", [commit] { return "commit " + commit + "."; }, std::move(done));
}

void FakeForge::show_change(const std::string&, const std::string&, const std::string&,
                            Done<Change> done) {
  timeline_.call<Change>("show_change", [this] { return change; }, std::move(done));
}

void FakeForge::push(const std::string& repository, const Admission& admitted, Done<> done) {
  const auto act = [this,
                    push = Pushed{repository, admitted.branch, admitted.commit,
                                  admitted_[admitted.commit], admitted.replaces}]() -> Result<> {
    if (tip(push.repository, push.branch) == push.commit) return {};
    if (auto fits = check_push(push); !fits) return fits;
    timeline_.note("agent", fmt::format("pushes {} to {}", push.commit, push.branch));
    move_branch(push.repository, push.branch, push.commit);
    pushes.push_back(push);
    pushes.back().at = timeline_.true_now();
    return {};
  };
  timeline_.call("push", act, std::move(done));
}

void FakeForge::propose(const PullText& text, Done<Pull> done) {
  const auto act = [this, text]() -> Result<Pull> {
    if (tip(text.repository, text.branch).empty()) return refuse("There is no such branch.");
    for (FakePull& pull : pulls) {
      if (pull.open && pull.text.repository == text.repository && pull.text.branch == text.branch) {
        const std::string title = std::exchange(pull.text, text).title;
        if (pull.retitled) pull.text.title = title;
        return Pull{pull.number, channel_.thread(pull.thread), text.draft,
                    pull.retitled ? "A person's title stays: " + title : ""};
      }
    }
    const auto is_on_branch = [&](const auto& each) {
      return each.repository == text.repository && each.branch == text.branch;
    };
    const auto closed =
        std::ranges::find_if(pulls.rbegin(), pulls.rend(), is_on_branch, &FakePull::text);
    const auto pushed = std::ranges::find_if(pushes.rbegin(), pushes.rend(), is_on_branch);
    if (text.tried_since && closed != pulls.rend() && pushed != pushes.rend() &&
        closed->ticket == pushed->ticket &&
        (closed->merged_by.empty() || head_of(*closed) == tip(text.repository, text.branch))) {
      return Pull{closed->number, channel_.thread(closed->thread), closed->text.draft};
    }
    FakePull& pull = add_pull(text, false);
    pull.ticket = admitted_[head_of(pull)];
    channel_.write(pull.thread, "agent", text.title, {.kind = TriggerKind::pull_opened});
    return Pull{pull.number, channel_.thread(pull.thread), text.draft};
  };
  timeline_.call<Pull>("propose", act, std::move(done));
}

void FakeForge::find_reverts(const std::string&, const std::string&, Time,
                             Done<std::vector<CommitMessage>> done) {
  timeline_.call<std::vector<CommitMessage>>(
      "find_reverts", [this] { return reverts; }, std::move(done));
}

void FakeForge::find_pull(const std::string&, int number, Done<PullHead> done) {
  timeline_.call<PullHead>(
      "find_pull", [this, number] { return channel_.pulls.at(numbered(number).thread); },
      std::move(done));
}

void FakeForge::mark_ready(const std::string&, int number, Done<> done) {
  const auto act = [this, number] {
    numbered(number).text.draft = false;
    return Result<>{};
  };
  timeline_.call("mark_ready", act, std::move(done));
}

void FakeForge::review(const Review& review, Done<> done) {
  const auto act = [this, review] {
    if (std::ranges::count(reviews, review.marker, &Review::marker) > 0) return Result<>{};
    reviews.push_back(review);
    const FakePull& pull = numbered(review.number);
    reviewed_at[pull.thread] = timeline_.true_now();
    if (pull.open && head_of(pull) != review.commit) announce_push(pull);
    return Result<>{};
  };
  timeline_.call("review", act, std::move(done));
}

void FakeForge::rerun_failed_checks(const std::string&, const std::string& commit, Done<> done) {
  const auto act = [this, commit] {
    reruns.insert(commit);
    return Result<>{};
  };
  timeline_.call("rerun", act, std::move(done));
}

void FakeForge::merge(const std::string&, int number, const std::string& commit, const std::string&,
                      int, Done<> done) {
  const auto act = [this, number, commit]() -> Result<> {
    FakePull& pull = numbered(number);
    if (!pull.merged_by.empty() || pull.is_behind) return {};
    if (!pull.open || head_of(pull) != commit || pull.green != commit) {
      return refuse("The head is not the one that was approved and green.");
    }
    person_closes(pull, "agent");
    return {};
  };
  timeline_.call("merge", act, std::move(done));
}

void FakeForge::delete_branch(const std::string& repository, int number, Done<> done) {
  const auto act = [this, repository, number] {
    const FakePull& pull = numbered(number);
    const auto uses_it = [&](const FakePull& other) {
      return other.open && other.text.repository == repository &&
             other.text.branch == pull.text.branch;
    };
    if (pull.ticket && !pull.merged_by.empty() && std::ranges::none_of(pulls, uses_it) &&
        tip(repository, pull.text.branch) == head_of(pull)) {
      branches_.erase({repository, pull.text.branch});
    }
    return Result<>{};
  };
  timeline_.call("delete_branch", act, std::move(done));
}

}  // namespace superagent::testing
