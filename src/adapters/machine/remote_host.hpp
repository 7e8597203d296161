#pragma once

#include "context.hpp"
#include "sandbox.hpp"

namespace superagent::machine {

// A ticket's one hand on a pool machine, which manages its folders ("chores") and starts its
// sandboxes. It ends when nobody holds it any longer. Whatever fails for want of it is `offline`,
// or `needs_operator`.
class RemoteHost : public std::enable_shared_from_this<RemoteHost> {
 public:
  using Words = std::vector<std::string>;

  // With no ticket it has no folder.
  RemoteHost(Context& context, std::string machine, TicketId ticket);
  // On an instance of its own, which ends with it.
  RemoteHost(Context& context, std::string machine, const InstanceWish& wish);
  ~RemoteHost();

  bool is_up() const { return hand_->is_up(); }
  bool is_usable() const { return !failure_ && !hand_->is_over(); }
  void when_up(Done<> done);
  // As in Storage.
  const std::string& identity() const { return identity_; }

  // Gives what the chore prints. `purpose` completes "Cannot …".
  void chore(const char* purpose, Words words, Done<std::string> done);
  // Those of an instance's image.
  void read_variables(Done<std::map<std::string, std::string>> done);
  // Makes the machine's copy of the daemon's `mirror` equal to it.
  void copy_mirror(const std::string& mirror, const Words& commits, Done<> done);
  // To a sandbox around `workspace` that sees that copy; with neither, to an empty one.
  Transport sandbox_transport(const std::string& workspace = {}, const std::string& mirror = {});

 private:
  void start(const Transport& transport, const std::string& folder);
  void on_started(const Result<>& started);
  Task task_of(const char* purpose, Words words, Done<std::string> done, Done<Ending>& ended) const;
  // Runs a chore that speaks with a program here.
  void feed(const Words& chore, const Words& program, const Done<>& done);
  std::string name_of_copy(const std::string& mirror) const;
  Error lost() const;

  Context& context_;
  std::string machine_;
  std::string identity_;
  Provisioner::Lease instance_;
  std::shared_ptr<Sandbox> hand_;
  bool launched_ = false;
  bool started_ = false;
  std::optional<Error> failure_;
  std::vector<Done<>> waiters_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
