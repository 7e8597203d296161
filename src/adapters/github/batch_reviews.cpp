// The part of Batch that makes one trigger of a review and its inline comments.

#include "batch.hpp"
#include "markdown.hpp"
#include "reviews.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr Duration submission_time = 2s;

// Gitea files later replies, whoever wrote them, under the review that began their thread. On
// GitHub the logins may differ, as Copilot's do.
bool is_part_of(const Json& comment, const Json& review, const Dialect& dialect) {
  return (dialect.has_review_threads ||
          login_of(member(comment, "user")) == login_of(member(review, "user"))) &&
         time_at(comment, "created_at") <= time_at(review, "submitted_at") + submission_time;
}

}  // namespace

bool Batch::mentions_agent(const Json& item) const {
  return addressee_of(string_at(item, "body"), services_.handle()) == Addressee::agent;
}

bool Batch::wants_review(const Json& review) const {
  const Time submitted_at = time_at(review, "submitted_at");
  if (!is_submitted(review) || submitted_at < baseline_->start) return false;
  const auto before = memo(Item{ItemKind::review, integer_at(review, "id")}.str());
  if (!before) return !may_be_forgotten(submitted_at) || mentions_agent(review);
  return !before->mentioned && mentions_agent(review);
}

bool Batch::wants_review_comment(const Json& comment) const {
  const auto review =
      memo(Item{ItemKind::review, integer_at(comment, "pull_request_review_id")}.str());
  if (!review || time_at(comment, "created_at") > review->at + submission_time) return true;
  return !review->mentioned && mentions_agent(comment);
}

void Batch::note_own_reviews(const Thread& thread, const Json& reviews) {
  for (const Json& review : reviews) {
    // An answer in a thread is listed as a review too, but has no text.
    if (services_.people.is_self(member(review, "user")) && !string_at(review, "body").empty())
      reviewed_[thread.key] = string_at(review, "commit_id");
  }
}

void Batch::add_push(const Json& pull) {
  const Thread thread = thread_of(pull);
  const std::string head = head_of(pull, repo_->id).commit;
  const auto reviewed = reviewed_.find(thread.key);
  if (reviewed == reviewed_.end() || reviewed->second == head) return;
  add_from_system("issue:" + std::to_string(integer_at(pull, "number")) + "/pushed/" + head,
                  {.thread = thread,
                   .kind = TriggerKind::pushed,
                   .text = "The pull request has a new head.",
                   .commit = head});
}

// In a thread that the agent began, those of the first person to speak after it. Once another has
// joined in, people are talking to each other.
std::set<const Json*> Batch::replies_to_agent(const Json& comments) const {
  std::map<std::string, std::set<std::string>> speakers;  // By thread, since the agent last spoke.
  std::set<std::string> begun;
  std::set<const Json*> replies;
  for (const Json& comment : comments) {
    const InlineComment place = inline_comment_of(comment);
    const auto thread = services_.api.dialect().has_review_threads
                            ? place.reply_to
                            : place.path + ":" + std::to_string(place.line);
    const bool is_first = begun.insert(thread).second;
    if (!is_first && !speakers.contains(thread)) continue;
    if (services_.people.is_self(member(comment, "user"))) {
      speakers[thread].clear();
    } else if (!is_first) {
      speakers[thread].insert(login_of(member(comment, "user")));
      if (speakers[thread].size() == 1) replies.insert(&comment);
    }
  }
  return replies;
}

void Batch::add_reviews(const Thread& thread, const Json& reviews, const Json& comments) {
  const auto replies = replies_to_agent(comments);
  std::map<std::int64_t, const Json*> by_id;
  for (const Json& review : reviews) by_id[integer_at(review, "id")] = &review;
  std::map<std::int64_t, std::vector<const Json*>> parts;
  for (const Json& comment : comments) {
    if (const auto id = integer_at(comment, "pull_request_review_id"); id != 0) {
      // If its review is not listed, that was submitted a moment ago, and the next poll has both.
      if (!by_id.contains(id) || !is_submitted(*by_id[id])) continue;
      if (is_part_of(comment, *by_id[id], services_.api.dialect())) {
        parts[id].push_back(&comment);
        continue;
      }
    }
    Note note = note_of_comment(comment, ItemKind::review_comment);
    note.text.clear();
    add_review(thread, comment, std::move(note), {&comment}, replies);
  }
  for (const auto& [id, review] : by_id) {
    if (!is_submitted(*review)) continue;
    add_review(thread, *review, note_of_review(*review), parts[id], replies);
  }
}

void Batch::add_review(const Thread& thread, const Json& review, Note note,
                       const std::vector<const Json*>& comments,
                       const std::set<const Json*>& replies) {
  if (note.created_at < baseline_->start) return;
  Trigger trigger = trigger_of(TriggerKind::review, thread, note, review);
  trigger.verdict = verdict_of(review);
  trigger.commit = string_at(review, "commit_id");
  if (note.text.empty() && comments.empty() && trigger.verdict == Verdict::none) return;
  // A review is for others only if none of its parts speaks to everyone.
  bool all_to_others = note.text.empty() || trigger.addressee == Addressee::others;
  bool quoted = trigger.addressee == Addressee::quoted;
  for (const Json* comment : comments) {
    const Note part = note_of_comment(*comment, ItemKind::review_comment);
    const Addressee addressee = addressee_of(part.text, services_.handle());
    all_to_others = all_to_others && addressee == Addressee::others;
    trigger.version = digest(trigger.version + part.version);
    trigger.edited |= part.changed_at > note.created_at + submission_time;
    trigger.comments.push_back(inline_comment_of(*comment));
    trigger.comments.back().answers_agent =
        replies.contains(comment) && addressee != Addressee::others;
    // A review takes no reaction, but its comments do.
    if (trigger.item == note.item) trigger.item = part.item;
    quoted = quoted || addressee == Addressee::quoted;
    if (addressee != Addressee::agent || trigger.addressee == Addressee::agent) continue;
    trigger.addressee = addressee;
    trigger.item = part.item;
    if (note.text.empty() && comments.size() == 1) {
      trigger.words = words_to(part.text, services_.handle());
    }
  }
  if (trigger.addressee != Addressee::agent && !comments.empty()) {
    trigger.addressee = all_to_others ? Addressee::others
                        : quoted      ? Addressee::quoted
                                      : Addressee::nobody;
  }
  add_text(
      note, std::move(trigger),
      may_be_forgotten(note.created_at) ? MentionHistory::without_mention : MentionHistory::none);
}

}  // namespace superagent::github
