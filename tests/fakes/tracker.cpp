#include "fakes/tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace superagent::testing {
namespace {

constexpr int first_new_number = 50;
constexpr int last_number = 99;

}  // namespace

FakeTracker& FakeForge::issues() {
  if (!tracker_) tracker_ = std::make_shared<FakeTracker>(timeline_, channel_, *this);
  return *tracker_;
}

Tracker* FakeForge::tracker() { return &issues(); }

void FakeTracker::person_reopens(const std::string& thread) {
  if (std::exchange(issues[thread].open, true)) return;
  timeline_.note("person", "reopens " + thread);
  issues[thread].state_changed_at = timeline_.now();
}

std::vector<std::string> FakeTracker::summary() const {
  std::vector<std::string> lines;
  for (const Deed& deed : deeds) lines.push_back(deed.what + " " + deed.thread);
  return lines;
}

void FakeTracker::record(Deed deed) {
  timeline_.note("agent", fmt::format("{} {}: {}", deed.what, deed.thread, deed.text));
  deed.at = timeline_.true_now();
  deeds.push_back(std::move(deed));
}

FakePull* FakeTracker::pull_at(const std::string& thread) {
  const auto found = std::ranges::find(forge_.pulls, thread, &FakePull::thread);
  return found == forge_.pulls.end() ? nullptr : &*found;
}

Result<std::optional<Acted>> FakeTracker::objection_to(const IssueRequest& request) const {
  for (const std::string& login : request.requesters) {
    if (channel_.role_of(login, request.repository) != Role::allowed)
      return Acted{.outcome = Acted::Outcome::forbidden, .text = login};
  }
  for (const std::string& label : request.labels) {
    if (label != "bug" && label != "question" &&
        std::ranges::count(request.labels_to_create, label) == 0)
      return refuse("there is no label `" + label + "`.");
  }
  return std::nullopt;
}

Result<Acted> FakeTracker::apply(const IssueChange& change) {
  const std::string thread = fmt::format("{}#{}", change.repository, change.number);
  FakePull* pull = pull_at(thread);
  if (!pull && change.number > last_number) return Acted{Acted::Outcome::missing};
  if (!(pull && pull->ticket) && (!change.base.empty() || (pull && change.state)))
    return refuse("It is no pull request of your own.");
  if (pull && !change.may_be_pull) return Acted{Acted::Outcome::is_pull};

  FakeIssue& issue = issues[thread];
  const auto did = [&](const char* what, const std::string& text) {
    record({thread, what, text, change.marker});
  };
  for (const std::string& label : change.labels) {
    if (issue.labels.insert(label).second) did("label", label);
  }
  for (const std::string& label : change.remove_labels) issue.labels.erase(label);
  for (const std::string& login : change.assign) {
    if (issue.assignees.insert(login).second) did("assign", login);
  }
  for (const std::string& login : change.unassign) issue.assignees.erase(login);
  const auto is_it = [&](const Deed& deed) {
    return deed.marker == change.marker && deed.what == "comment";
  };
  if (!change.comment.empty() && std::ranges::none_of(deeds, is_it)) did("comment", change.comment);
  if (!change.base.empty() && std::exchange(pull->text.base_branch, change.base) != change.base) {
    channel_.pulls.at(thread).base_branch = change.base;
    did("retarget", change.base);
  }
  const bool opens = change.state == IssueState::open;
  const bool is_settled = change.tried_since && issue.state_changed_at >= *change.tried_since;
  if (change.state && !is_settled && opens != (pull ? pull->open : issue.open)) {
    if (pull && !pull->merged_by.empty()) return refuse("It was merged.");
    issue.open = opens;
    issue.reason = change.reason;
    issue.state_changed_at = timeline_.now();
    did(opens ? "reopen" : "close", change.comment);
    if (pull) opens ? forge_.person_reopens(*pull) : forge_.person_closes(*pull);
  }
  return Acted{
      .number = change.number, .is_closed = !(pull ? pull->open : issue.open), .text = "Updated."};
}

void FakeTracker::update(const IssueChange& change, Done<Acted> done) {
  const auto act = [this, change]() -> Result<Acted> {
    const auto objection = objection_to(change);
    if (!objection) return std::unexpected{objection.error()};
    return *objection ? **objection : apply(change);
  };
  timeline_.call<Acted>("update_issue", act, std::move(done));
}

void FakeTracker::open(const NewIssue& issue, Done<Acted> done) {
  const auto act = [this, issue]() -> Result<Acted> {
    const auto objection = objection_to(issue);
    if (!objection) return std::unexpected{objection.error()};
    if (*objection) return **objection;
    const auto earlier = std::ranges::find(deeds, issue.marker, &Deed::marker);
    const int number = first_new_number + static_cast<int>(std::ranges::count(
                                              deeds.begin(), earlier, "open", &Deed::what));
    const std::string thread = fmt::format("{}#{}", issue.repository, number);
    if (earlier == deeds.end()) {
      issues[thread].labels = {issue.labels.begin(), issue.labels.end()};
      record({thread, "open", issue.title + " " + issue.body, issue.marker});
    }
    return Acted{.number = number, .text = "Opened " + thread + "."};
  };
  timeline_.call<Acted>("open_issue", act, std::move(done));
}

void FakeTracker::add_to_footer(const std::string& repository, int number, const std::string& line,
                                Done<> done) {
  const auto act = [this, line, thread = fmt::format("{}#{}", repository, number)] {
    std::string& footer = pull_at(thread)->text.footer;
    if (!footer.contains(line)) footer += "\n\n" + line;
    return Result<>{};
  };
  timeline_.call("link", act, std::move(done));
}

void FakeTracker::delete_comment(const std::string&, const std::string& item, Done<> done) {
  const auto act = [this, item] {
    std::erase_if(channel_.posts, [&](const Posted& post) { return post.item == item; });
    return Result<>{};
  };
  timeline_.call("delete_comment", act, std::move(done));
}

void FakeTracker::read_landing(const std::string&, int number, Done<Landing> done) {
  const auto act = [=, this] {
    const FakePull& pull = *std::ranges::find(forge_.pulls, number, &FakePull::number);
    return Landing{pull.touched, {forge_.head_of(pull)}};
  };
  timeline_.call<Landing>("read_landing", act, std::move(done));
}

void FakeTracker::read_issue_at(const std::string&, int, Time, Done<std::string> done) {
  timeline_.call<std::string>("read_issue_at", [] { return std::string{}; }, std::move(done));
}

void FakeTracker::find_fixes(const std::string& repository, int issue,
                             Done<std::vector<Fix>> done) {
  const auto act = [=, this] {
    std::vector<Fix> fixes;
    for (const FakePull& pull : forge_.pulls) {
      if (pull.text.repository != repository || std::ranges::count(pull.closes, issue) == 0)
        continue;
      if (pull.open) fixes.push_back({pull.number, pull.url});
      if (!pull.merged_by.empty()) fixes.push_back({pull.number, pull.url, pull.merged_at});
    }
    return fixes;
  };
  timeline_.call<std::vector<Fix>>("find_fixes", act, std::move(done));
}

void FakeTracker::request_review(const std::string& repository, int number,
                                 const std::vector<std::string>& reviewers, Done<> done) {
  const auto act = [=, this] {
    for (const std::string& name : reviewers)
      asked.push_back(fmt::format("{}#{} {}", repository, number, name));
    return Result<>{};
  };
  timeline_.call("request_review", act, std::move(done));
}

void FakeTracker::resolve_thread(const std::string&, int, const std::string& reply_to,
                                 Done<> done) {
  const auto act = [=, this] {
    resolved.push_back(reply_to);
    return Result<>{};
  };
  timeline_.call("resolve_thread", act, std::move(done));
}

void FakeTracker::update_branch(const std::string& repository, int number,
                                const std::string& commit, Done<std::string> done) {
  const auto act = [=, this] {
    return forge_.update(*pull_at(fmt::format("{}#{}", repository, number)), commit);
  };
  timeline_.call<std::string>("update_branch", act, std::move(done));
}

void FakeTracker::add_pictures(const std::string&, const std::vector<Image>& pictures,
                               Done<std::vector<std::string>> done) {
  const auto act = [count = pictures.size()] {
    return std::vector<std::string>(count, "https://hub.test/picture");
  };
  timeline_.call<std::vector<std::string>>("add_pictures", act, std::move(done));
}

}  // namespace superagent::testing
