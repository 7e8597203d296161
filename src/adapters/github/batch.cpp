#include "batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "markdown.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

// A webhook dates an assignment by its issue, a poll by its event, and the two can differ.
constexpr Duration ask_tolerance = 5s;
// Cursors expire by our clock, and items are dated by GitHub's.
constexpr Duration clock_tolerance = 24h;
constexpr std::string_view unseen_version = "-";

Time time_in(const std::string& word) { return parse_time(word).value_or(Time{}); }

}  // namespace

std::optional<Baseline> Baseline::parse(const std::string& text) {
  const auto words = split(text, ' ');
  if (words.size() != 3) return {};
  return Baseline{time_in(words[0]), time_in(words[1]), time_in(words[2])};
}

std::string Baseline::str() const {
  return join(
      {format_time(start), format_time(issues_known_from), format_time(comments_known_from)}, " ");
}

std::string Batch::SeenItem::str() const {
  return fmt::format("{} {} {}", version, format_time(at), mentioned);
}

Batch::Batch(Services& services, Intake& intake, RepoPtr repo)
    : services_{services},
      intake_{intake},
      repo_{std::move(repo)},
      baseline_{Baseline::parse(cursor("start").value_or(""))} {}

void Batch::set_baseline(const Baseline& baseline) {
  baseline_ = baseline;
  set_cursor("start", baseline.str());
}

std::string Batch::full_key(const std::string& name) const {
  return fmt::format("{}/{}/{}", source_name, repo_->id, name);
}

std::optional<std::string> Batch::cursor(const std::string& name) const {
  const auto key = full_key(name);
  const auto pending = delivery_.cursors.find(key);
  return pending != delivery_.cursors.end() ? pending->second : intake_.cursor(key);
}

void Batch::set_cursor(const std::string& name, std::string value, CursorKind kind) {
  const auto key = full_key(name);
  delivery_.cursors[key] = std::move(value);
  delivery_.lapsing.erase(key);
  if (kind == CursorKind::expiring) delivery_.lapsing.insert(key);
}

bool Batch::has_trigger(const std::string& key) const {
  return intake_.has_trigger(std::string{source_name}, full_key(key));
}

std::optional<Batch::SeenItem> Batch::memo(const std::string& item) const {
  const auto words = split(cursor(item).value_or(""), ' ');
  if (words.size() != 3) return {};
  return SeenItem{words[0], time_in(words[1]), words[2] == "true"};
}

void Batch::add(const std::string& key, Trigger trigger) {
  if (muted_ || has_trigger(key)) return;
  trigger.key = full_key(key);
  delivery_.triggers.push_back(std::move(trigger));
}

Thread Batch::thread_of(const Json& issue) const {
  return repo_->thread(integer_at(issue, "number"), string_at(issue, "title"),
                       string_at(issue, "html_url"));
}

Trigger Batch::trigger_of(TriggerKind kind, Thread thread, const Note& note,
                          const Json& json) const {
  const Addressee addressee = addressee_of(note.text, services_.handle());
  return {.thread = std::move(thread),
          .kind = kind,
          .sender = note.author,
          .role = services_.people.role_of(*repo_, member(json, "user")),
          .addressee = addressee,
          .text = note.text,
          .words = addressee == Addressee::agent ? words_to(note.text, services_.handle()) : "",
          .item = note.item,
          .version = note.version,
          .url = string_at(json, "html_url"),
          .at = note.changed_at};
}

// None for an item that has not been touched since the baseline.
std::optional<MentionHistory> Batch::mention_history_of(const Note& note, Time known_from,
                                                        std::optional<MentionHistory> told) const {
  if (note.created_at >= baseline_->start) {
    return may_be_forgotten(note.created_at) ? told.value_or(MentionHistory::without_mention)
                                             : MentionHistory::none;
  }
  if (told) return told;
  if (note.changed_at < baseline_->start) return {};
  return note.created_at >= known_from ? MentionHistory::without_mention : MentionHistory::unknown;
}

void Batch::remember_old(const Note& note) {
  if (addressee_of(note.text, services_.handle()) != Addressee::agent) return;
  set_cursor(note.item, SeenItem{std::string{unseen_version}, note.changed_at, true}.str());
}

bool Batch::may_be_forgotten(Time created_at) const {
  return created_at < services_.api.now() - lapsing_cursor_life + clock_tolerance;
}

// Compares an issue's or comment's text with the version last seen, and adds a trigger if it is new
// or has been edited.
void Batch::add_text(const Note& note, Trigger trigger, MentionHistory history) {
  const std::string& item = note.item;
  const auto before = memo(item);
  // A review does not say when it was changed, and other items only to the second.
  trigger.edited |= note.changed_at > note.created_at || before || history != MentionHistory::none;
  if (before) {
    if (trigger.at < before->at || trigger.version == before->version) return;
    history = before->mentioned ? MentionHistory::with_mention : MentionHistory::without_mention;
  }
  const bool mentions = trigger.addressee == Addressee::agent;
  const bool is_request =
      mentions && (history == MentionHistory::none || history == MentionHistory::without_mention);
  const bool is_edit = !is_request && history != MentionHistory::none;
  const bool untouched = before && before->version == unseen_version && before->at == trigger.at;
  if (is_edit && (untouched || trigger.kind == TriggerKind::review)) return;

  const SeenItem after{muted_ ? std::string{unseen_version} : trigger.version, trigger.at,
                       mentions || history == MentionHistory::with_mention};
  const bool lapses = !after.mentioned && note.created_at >= baseline_->start;
  set_cursor(item, after.str(), lapses ? CursorKind::expiring : CursorKind::permanent);
  if (!is_edit) return add(is_request ? item + "/request" : item, std::move(trigger));
  const auto key = fmt::format("{}/{}/{}", item, trigger.version, format_time(trigger.at));
  trigger.kind = TriggerKind::edited;
  trigger.addressee = Addressee::nobody;
  trigger.words.clear();
  add(key, std::move(trigger));
}

void Batch::add_issue(const Json& issue, std::optional<MentionHistory> told) {
  const Note note = note_of_issue(issue);
  const auto history = mention_history_of(note, baseline_->issues_known_from, told);
  if (!history) return;
  const auto kind = is_pull(issue) ? TriggerKind::pull_opened : TriggerKind::issue_opened;
  add_text(note, trigger_of(kind, thread_of(issue), note, issue), *history);
}

void Batch::add_comment(const Json& comment, const std::string& title,
                        std::optional<MentionHistory> told) {
  const Note note = note_of_comment(comment);
  const auto history = mention_history_of(note, baseline_->comments_known_from, told);
  const auto number = parent_number(comment);
  if (!history || number == 0) return;
  const auto url = string_at(comment, "html_url");
  auto thread = repo_->thread(number, title, url.substr(0, url.find('#')));
  add_text(note, trigger_of(TriggerKind::comment, std::move(thread), note, comment), *history);
}

void Batch::add_from_system(const std::string& key, Trigger trigger) {
  trigger.sender = source_name;
  trigger.role = Role::system;
  if (trigger.url.empty()) trigger.url = trigger.thread.url;
  if (trigger.at == Time{}) trigger.at = services_.api.now();
  add(key, std::move(trigger));
}

bool Batch::asks(AskKind kind, const Json& subject) const {
  if (kind == AskKind::labeled) {
    const auto& label = services_.options.label;
    return !label.empty() &&
           equal_ignoring_case(string_at(member(subject, "label"), "name"), label);
  }
  if (kind == AskKind::review_requested && member(subject, "requested_team").is_object()) {
    return services_.people.is_own_team(member(subject, "requested_team"));
  }
  return services_.people.is_self(
      member(subject, kind == AskKind::assigned ? "assignee" : "requested_reviewer"));
}

void Batch::add_ask(AskKind kind, Origin origin, const Json& issue, const Json& actor, Time at) {
  const std::string noun = is_pull(issue) ? "pull request" : "issue";
  const auto text = kind == AskKind::review_requested ? "Please review this pull request."
                    : kind == AskKind::assigned
                        ? "I assigned this " + noun + " to you. Please take it on."
                        : fmt::format("I labelled this {} \"{}\". Please take it on.", noun,
                                      services_.options.label);
  const auto item = Item{ItemKind::event, integer_at(issue, "number")}.str();
  asks_.push_back(
      {fmt::format("{}/{}", item, name_of(kind)),
       origin,
       {.thread = thread_of(issue),
        .kind = kind == AskKind::labeled ? TriggerKind::labelled : TriggerKind::assigned,
        .sender = login_of(actor),
        .role = services_.people.role_of(*repo_, actor),
        .addressee = Addressee::agent,
        .text = text,
        .item = item,
        .url = string_at(issue, "html_url"),
        .at = at}});
  if (muted_) settle(asks_.back());
}

// Runs at the commit, so that it sees what a webhook delivered while a poll was reading.
void Batch::settle(Ask ask) {
  const auto last = split(cursor(ask.name).value_or(""), ' ');
  if (last.size() == 2) {
    const Duration tolerance = last[1] == name_of(ask.origin) ? 0s : ask_tolerance;
    if (ask.trigger.at <= time_in(last[0]) + tolerance) return;
  }
  const auto at = format_time(ask.trigger.at);
  set_cursor(ask.name, fmt::format("{} {}", at, name_of(ask.origin)));
  add(ask.name + "/" + at, std::move(ask.trigger));
}

void Batch::commit(Done<bool> done, bool always) {
  for (Ask& ask : std::exchange(asks_, {})) settle(std::move(ask));
  for (State& state : std::exchange(states_, {})) settle(std::move(state));
  Delivery delivery = std::exchange(delivery_, {});
  const bool any = !delivery.triggers.empty();
  if (!any && !always) return done(false);
  // An issue's `updated_at` moves with any activity, so it may be later than the change at hand.
  std::ranges::stable_sort(delivery.triggers, {}, [](const Trigger& trigger) {
    const bool opens =
        trigger.kind == TriggerKind::issue_opened || trigger.kind == TriggerKind::pull_opened;
    return opens ? Time{} : trigger.at;
  });
  delivery.repositories.push_back({repo_->name, std::string{source_name}, repo_->is_public});
  intake_.receive(std::move(delivery),
                  services_.lifetime.guard(then(done, [done, any](Tally) { done(any); })));
}

}  // namespace superagent::github
