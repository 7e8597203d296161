#include "fakes/channel.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/domain/policy.hpp"

namespace superagent::testing {
namespace {

constexpr std::string_view mention = "@agent";
constexpr std::string_view site = "https://hub.test/";
constexpr std::size_t page_size = 100;

}  // namespace

FakeChannel::FakeChannel(Timeline& timeline, std::string name, std::vector<Repository> hosted)
    : source{std::move(name)}, repositories{std::move(hosted)}, timeline_{timeline} {}

Thread FakeChannel::thread(const std::string& key) const {
  if (key.starts_with("dm/")) return {source, key, "person:" + source + ":" + key.substr(3)};
  const auto home =
      std::ranges::find(repositories, key.substr(0, key.find('#')), &Repository::name);
  if (home == repositories.end()) return {source, key, "team"};
  return {source,     key, home->is_public ? "public" : "team",
          home->name, "",  std::string{site} + key};
}

std::vector<Note> FakeChannel::notes_of(const std::string& key) const {
  return notes_.contains(key) ? notes_.at(key) : std::vector<Note>{};
}

Role FakeChannel::role_of(const std::string& sender, const std::string& repository) const {
  if (sender == "agent") return Role::self;
  if (sender == "reviewer[bot]") return Role::review_bot;
  if (sender.ends_with("[bot]")) return Role::bot;
  const bool outside = outsiders.contains(sender) || outsiders.contains(sender + " " + repository);
  return outside ? Role::stranger : Role::allowed;
}

Trigger FakeChannel::record(const std::string& key, Trigger event) {
  event.thread = thread(key);
  event.key = fmt::format("{}-{}", source, events.size() + 1);
  event.at = timeline_.true_now();
  timeline_.note(event.sender, fmt::format("{} {} in {}: {}", event.key, name_of(event.kind), key,
                                           head(event.text, 300)));
  events.push_back(event);
  poll_after(100ms);
  return event;
}

Trigger FakeChannel::write(const std::string& key, const std::string& sender,
                           const std::string& text, Trigger event) {
  const Role role = role_of(sender, thread(key).repository);
  const bool is_forge = !repositories.empty();
  if (is_forge && event.kind == TriggerKind::message) event.kind = TriggerKind::comment;
  event.sender = sender;
  // A forge's events do not say what a person may do.
  event.role = is_forge && (role == Role::allowed || role == Role::stranger) ? Role::unknown : role;
  event.text = text;
  event.item = fmt::format("{}-{}", source, events.size() + 1);
  event.version = "1";
  if (text.contains(mention) || key.starts_with("dm/")) {
    event.addressee = Addressee::agent;
    if (text.size() < 50) event.words = text.substr(text.starts_with(mention) ? mention.size() : 0);
  } else if (text.starts_with('@')) {
    event.addressee = Addressee::others;
  }
  const Time now = timeline_.true_now();
  notes_[key].push_back({event.item, event.version, sender, role, text, now, now});
  return record(key, std::move(event));
}

void FakeChannel::edit_as_author(const Trigger& original, const std::string& text) {
  Note& note = *std::ranges::find(notes_.at(original.thread.key), original.item, &Note::item);
  note.text = text;
  note.version += "+";
  note.changed_at = timeline_.true_now();
  record(original.thread.key, {.kind = TriggerKind::edited,
                               .sender = original.sender,
                               .text = text,
                               .item = note.item,
                               .version = note.version});
}

Trigger FakeChannel::announce(const std::string& key, Trigger news) {
  news.sender = source;
  news.role = Role::system;
  return record(key, std::move(news));
}

void FakeChannel::connect(Intake& intake) {
  intake_ = &intake;
  polling_ = false;
  poll_after(0ms);
}

void FakeChannel::poll_after(Duration delay) {
  if (!std::exchange(polling_, true)) timeline_.for_daemon(delay, [this] { poll(); });
}

void FakeChannel::poll() {
  const auto again = [this](Duration delay) {
    polling_ = false;
    poll_after(delay);
  };
  const auto mishap = timeline_.begin_call("poll");
  if (!mishap) return;
  if (mishap->error) return again(5s);

  const std::string cursor = source + "/events";
  const std::size_t first = std::stoul(intake_->cursor(cursor).value_or("0"));
  const std::size_t end = std::min(events.size(), first + page_size);
  Delivery delivery{repositories, {}, {{cursor, std::to_string(end)}}};
  for (std::size_t at = first; at < end; ++at) delivery.triggers.push_back(events[at]);
  intake_->receive(std::move(delivery), [this, again, end](const Result<Tally>& stored) {
    if (!stored) return again(5s);
    intake_->ready(source);
    polling_ = false;
    if (end < events.size()) poll_after(100ms);
  });
}

void FakeChannel::push_event(const Trigger& event) {
  timeline_.note("webhook", event.key);
  if (!timeline_.alive()) return;
  // A forge's adapter never hands in a closing or reopening after a later one of the same thread.
  std::vector<Trigger> news;
  for (const Trigger& earlier : events) {
    if (earlier.key == event.key || !opens_or_closes(event.kind)) break;
    if (earlier.thread.key == event.thread.key && opens_or_closes(earlier.kind))
      news.push_back(earlier);
  }
  news.push_back(event);
  intake_->receive({repositories, news}, [](const Result<Tally>&) {});
}

std::optional<Thread> FakeChannel::thread_at(const std::string& url) {
  if (!url.starts_with(site)) return std::nullopt;
  Thread found = thread(url.substr(site.size()));
  if (found.repository.empty()) return std::nullopt;
  return found;
}

void FakeChannel::identify(const std::string& repository, const std::string& sender,
                           Done<Role> done) {
  timeline_.call<Role>(
      "identify", [=, this] { return role_of(sender, repository); }, std::move(done));
}

void FakeChannel::brief(const Trigger& request, Done<Brief> done) {
  const auto act = [this, key = request.thread.key] {
    Brief brief = extras[key];
    brief.title = "About " + key;
    brief.notes = notes_[key];
    if (brief.notes.size() > 20) brief.notes.erase(brief.notes.begin() + 1, brief.notes.end() - 19);
    if (pulls.contains(key)) brief.pull = pulls.at(key);
    return brief;
  };
  timeline_.call<Brief>("brief", act, std::move(done));
}

void FakeChannel::react(const Thread&, const std::string& item, Done<> done) {
  const auto act = [this, item] {
    reactions.insert(item);
    return Result<>{};
  };
  timeline_.call("react", act, std::move(done));
}

void FakeChannel::post(const Thread& where, const Post& post, Done<std::string> done) {
  const auto act = [this, post, key = where.key] {
    posts.push_back({post, key, write(key, "agent", post.text).item, timeline_.true_now()});
    return posts.back().item;
  };
  timeline_.call<std::string>("post", act, std::move(done));
}

void FakeChannel::find(const Thread&, const Post& post, Done<std::optional<std::string>> done) {
  const auto act = [this, post]() -> std::optional<std::string> {
    const auto found = std::ranges::find(posts, post.marker, &Posted::marker);
    if (found == posts.end()) return std::nullopt;
    return found->item;
  };
  timeline_.call<std::optional<std::string>>("find", act, std::move(done));
}

void FakeChannel::edit(const Thread&, const std::string& item, const Post& post, Done<> done) {
  const auto act = [this, item, post]() -> Result<> {
    const auto found = std::ranges::find(posts, item, &Posted::item);
    if (found == posts.end()) return refuse("There is no such message.");
    found->text = post.text;
    ++edits;
    return {};
  };
  timeline_.call("edit", act, std::move(done));
}

}  // namespace superagent::testing
