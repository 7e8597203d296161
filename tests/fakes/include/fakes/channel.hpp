#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "fakes/timeline.hpp"
#include "superagent/ports/channel.hpp"
#include "superagent/ports/intake.hpp"

namespace superagent::testing {

// A message of the agent's.
struct Posted : Post {
  std::string thread;
  std::string item;
  Time at{};
};

// A place where people talk, with the source that polls it.
//
// With repositories it is a forge, and its threads are "acme/widgets#1". Without, it is a chat:
// "dm/maya" is a direct message, any other thread is the team's, and replies hold 100 words.
// Logins that end in "[bot]" are bots, "reviewer[bot]" is a listed one, and "mallory" a stranger.
class FakeChannel final : public Channel {
 public:
  FakeChannel(Timeline& timeline, std::string source, std::vector<Repository> repositories = {});

  // What people do. `event` needs only what is particular to it.
  Trigger write(const std::string& thread, const std::string& sender, const std::string& text,
                Trigger event = {});
  void edit_as_author(const Trigger& original, const std::string& text);
  // News from the forge itself.
  Trigger announce(const std::string& thread, Trigger news);

  // Starts polling for a new daemon.
  void connect(Intake& intake);
  // Hands in `event` beside the polls, as a webhook does.
  void push_event(const Trigger& event);

  Thread thread(const std::string& key) const;
  std::vector<Note> notes_of(const std::string& key) const;
  Role role_of(const std::string& sender, const std::string& repository) const;

  int max_words() const override { return repositories.empty() ? 100 : 0; }
  std::optional<Thread> thread_at(const std::string& url) override;
  bool has_attachments(const std::string& text) const override { return text.contains("[file"); }
  void identify(const std::string& repository, const std::string& sender, Done<Role> done) override;
  void brief(const Trigger& request, Done<Brief> done) override;
  void react(const Thread& thread, const std::string& item, Done<> done) override;
  void post(const Thread& thread, const Post& post, Done<std::string> done) override;
  void find(const Thread& thread, const Post& post, Done<std::optional<std::string>> done) override;
  void edit(const Thread& thread, const std::string& item, const Post& post, Done<> done) override;

  const std::string source;
  std::vector<Repository> repositories;
  std::set<std::string> outsiders{"mallory"};  // "LOGIN", or "LOGIN REPOSITORY" for just that one.
  std::map<std::string, PullHead> pulls;       // By thread.
  std::map<std::string, Brief> extras;         // By thread: what a brief holds beside the notes.

  std::vector<Trigger> events;
  std::vector<Posted> posts;
  std::set<std::string> reactions;  // Items.
  int edits = 0;

 private:
  Trigger record(const std::string& thread, Trigger event);
  void poll_after(Duration delay);
  void poll();

  Timeline& timeline_;
  std::map<std::string, std::vector<Note>> notes_;
  Intake* intake_ = nullptr;
  bool polling_ = false;
};

}  // namespace superagent::testing
