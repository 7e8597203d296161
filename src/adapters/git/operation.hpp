#pragma once

#include <map>
#include <memory>
#include <set>

#include "commands.hpp"
#include "rewrites.hpp"

namespace superagent::git {

inline constexpr Duration local_timeout = 5min;
// A stalled HTTP transfer ends much sooner.
inline constexpr Duration transfer_timeout = 30min;
// A first fetch is a whole clone, and git cannot resume one.
inline constexpr Duration clone_timeout = 6h;

// What a commit of the default branch tells a worker.
struct Guidance {
  std::string commit;
  std::vector<InstructionFile> instructions;
  std::string pull_template;
  std::vector<std::string> warnings;
  std::vector<Skill> skills;
};

// What the operations on one mirror share. They run one at a time.
struct Mirror {
  std::filesystem::path path;
  // By full name. Besides the remote's refs/heads/* and refs/tags/*:
  //   refs/forks/*, refs/pulls/*   heads of pull requests, from forks and from the remote itself
  //   refs/rewritten/*             each Rewrite that a fetch has seen
  //   refs/modules/*               submodules, as LinkFetcher says
  std::map<std::string, std::string> refs;
  std::uint64_t fetches_begun = 0;
  Result<> last_fetch;
  bool needs_sweep = true;
  Guidance guidance;
  // Commits that have no submodules, and whose LFS files are all here.
  std::set<std::string> complete;
  std::vector<std::string> unfetched;  // What the last checkout could not get, and why.

  bool has_refs(const std::string& prefix) const;
  // Empty if there is none.
  std::string commit_at(const std::string& ref) const;
  std::string tip(const std::string& branch) const { return commit_at("refs/heads/" + branch); }
  // By branch.
  std::map<std::string, std::string> tips() const;
  std::vector<Rewrite> rewrites() const;
};

// A chain of steps on one mirror, most of which wait for a program. Once destroyed it calls
// nothing.
class Operation : public std::enable_shared_from_this<Operation> {
 public:
  Operation(os::Loop& loop, Mirror& mirror, Remote remote);
  virtual ~Operation() = default;

  // `ended` comes just before the caller is answered.
  void start(std::function<void()> ended);

 protected:
  using Step = std::function<void()>;
  using WithExit = std::function<void(const os::Exit&)>;
  using WithOutput = std::function<void(const std::string&)>;

  virtual void begin() = 0;
  virtual void answer(const Result<>& outcome) = 0;

  // Ends the operation; no step may follow.
  void finish(const Result<>& outcome);

  os::Command git(Arguments arguments) const {
    return mirror_command(mirror_.path, std::move(arguments));
  }
  // Ends the operation only if the program cannot start.
  void attempt(const os::Command& command, os::RunOptions options, WithExit next);
  // Ends the operation if the program fails.
  void run(const os::Command& command, std::string input, WithOutput next);
  std::unexpected<Error> mirror_fault(std::string_view detail) const;

  void fetch(const Arguments& refspecs, WithExit next);
  // Fetches the remote's branches and tags now.
  void fetch_branches(Done<> next);
  // Goes on after a successful fetch that began after this operation was asked for.
  void refresh(Step next);
  // Gives the best common ancestor, or nothing.
  void merge_base(const os::Command& git, const std::string& left, const std::string& right,
                  WithOutput next);
  // A commit that the mirror lacks is no ancestor, and has none.
  void is_ancestor(const std::string& older, const std::string& newer,
                   std::function<void(bool)> next);
  void set_refs(const std::map<std::string, std::string>& refs, Step next);
  // The next fetch is compared with the present tips.
  void note_tips() const;
  // Before a push that replaces `tip`, so that it is not taken for a person's force-push.
  void note_own_rewrite(const std::string& tip, const std::string& replacement) const;
  // Records each of these moves that was neither a fast-forward nor our own rewrite.
  void note_rewrites(std::vector<Rewrite> moves, Step next);

  Mirror& mirror_;
  const Remote remote_;

 private:
  void guarded(const Step& step);
  void consolidate(Step next);
  void read_refs(Step next);
  std::filesystem::path tips_note() const;
  std::filesystem::path rewrite_note(const std::string& tip) const;
  void compare_tips(Step next);

  os::Loop& loop_;
  const std::uint64_t fetches_when_asked_;
  std::function<void()> ended_;
};

using OperationPtr = std::shared_ptr<Operation>;

OperationPtr make_checkout(os::Loop& loop, Mirror& mirror, const Remote& remote,
                           const CheckoutRequest& request, Done<Checkout> done);
OperationPtr make_admit(os::Loop& loop, Mirror& mirror, const Remote& remote,
                        const Candidate& candidate, Done<Admission> done);
OperationPtr make_find_reverts(os::Loop& loop, Mirror& mirror, const Remote& remote,
                               const std::string& branch, Time since,
                               Done<std::vector<CommitMessage>> done);
OperationPtr make_show(os::Loop& loop, Mirror& mirror, const Remote& remote,
                       const std::string& commit, Done<std::string> done);
OperationPtr make_show_change(os::Loop& loop, Mirror& mirror, const Remote& remote,
                              const std::string& commit, const std::string& base_branch,
                              Done<Change> done);
OperationPtr make_push(os::Loop& loop, Mirror& mirror, const Remote& remote,
                       const Admission& admitted, Done<> done);

}  // namespace superagent::git
