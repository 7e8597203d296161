#pragma once

#include <sys/types.h>

#include "builder.hpp"
#include "environment.hpp"
#include "services.hpp"

namespace superagent::machine {

// The state machine that opens a workspace: builds or restores it, boots its sandbox and starts its
// services. It lasts until the workspace is closed or has failed.
class ActiveWorkspace : public std::enable_shared_from_this<ActiveWorkspace> {
 public:
  enum class Purpose {
    work,
    verify,
    inspect,  // Builds nothing and starts no service.
    refresh,  // Is built only for the snapshot that this leaves, and starts no service.
  };

  ActiveWorkspace(Context& context, const Workspace& workspace,
                  std::shared_ptr<WorkspaceBackend> backend, Purpose purpose);

  // `done` gets the runtime once jobs can run in it; the pointer is valid during that call.
  void when_open(Done<WorkspaceRuntime*> done);
  // Waiting calls fail. The sandbox is gone before the next step in the workspace's queue.
  void close();
  // Closes a throwaway workspace, and deletes it.
  void discard();

  void set_network(const std::vector<std::string>& network) { runtime_->set_network(network); }

  bool is_usable() const;
  WorkspaceRuntime* runtime_if_open() const;
  // An inspection has found nothing.
  bool is_missing() const { return missing_; }
  Purpose purpose() const { return purpose_; }
  // Empty unless it was built with what `prepare` made of another commit: then that commit.
  const std::string& prepared_on() const { return prepared_on_; }
  // What the next job's reader should know, once.
  std::string take_caveats() { return std::exchange(caveats_, {}); }
  // Once after a workspace was found deleted: the refusal that tells its worker so.
  std::optional<Error> take_loss();

 private:
  enum class State { unopened, opening, open, closed };

  void open();
  void open_or_build(bool built);
  void ensure_mirror(bool built, std::function<void()> next);
  void build();
  void finish_building();
  void reopen();
  void start_services(int attempts);
  void run_start_command();
  void revive_services();
  void add_caveat(const std::string& text);
  void on_open();
  std::pair<TicketId, bool> key_of_losses() const;
  Error classify_loss(Error error);
  void give_up(Error error);
  void admit(const Done<WorkspaceRuntime*>& done);
  // Calls `step` if the result is good and this is still being opened.
  Done<> then(std::function<void()> step);

  Context& context_;
  Purpose purpose_;
  State state_ = State::unopened;
  bool reached_ = false;  // Its machine has answered.
  bool missing_ = false;
  ino_t mirror_inode_ = 0;  // A sandbox goes on seeing a mirror that was deleted.
  std::shared_ptr<WorkspaceRuntime> runtime_;
  Environment environment_{*runtime_};
  std::unique_ptr<Builder> builder_;
  std::unique_ptr<Services> services_;
  std::vector<Done<WorkspaceRuntime*>> waiters_;
  std::string caveats_;
  std::string prepared_on_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
