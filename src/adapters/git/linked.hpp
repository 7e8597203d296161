#pragma once

#include <deque>
#include <set>

#include "operation.hpp"
#include "submodules.hpp"

namespace superagent::git {

// An operation that brings into the mirror what commits only point to: their LFS files, and their
// submodules with all that those point to. A submodule's objects join the mirror's, under
//   refs/modules/KEY/heads/*, refs/modules/KEY/tags/*
//   refs/modules/KEY/pinned/COMMIT                     by which a workspace finds KEY
class LinkFetcher : public Operation {
 protected:
  using Operation::Operation;

  struct Wanted {
    std::vector<std::string> commits;
    std::vector<std::string> readable;  // As in CheckoutRequest.
    bool updates_branches = false;      // Of submodules, even if the mirror has their commits.
    // The commits are a worker's and lie in quarantine. Since their addresses are a model's words,
    // they lead only to repositories that are readable, or known from a commit of the remote.
    bool are_a_workers = false;
  };

  // Why each could not be had: a submodule by its path, and LFS files by the path of their
  // repository with "/" added.
  using Failures = std::map<std::string, std::string>;

  // What cannot be had does not end the operation.
  void fetch_linked(Wanted wanted, std::function<void(const Failures&)> next);

 private:
  struct Tree {
    Remote remote;
    std::string commit;
    std::string path;  // Empty for the repository's own, else with a final "/".
  };

  void visit_next();
  void fetch_lfs(const Tree& tree, const std::function<void(bool is_complete)>& next);
  void list_submodules(const Tree& tree, bool has_all_lfs);
  void fetch_submodules(const Tree& parent, std::deque<Submodule> submodules);
  void fetch_submodule(const Tree& tree, const Step& next);
  void pin(const Tree& tree, const Step& next);
  os::Command fetch_command(const Remote& remote, const Arguments& refspecs) const;
  void note_failure(const Tree& tree, const os::Exit& exit);
  os::Command seeing(const Tree& tree, os::Command command) const;

  Wanted wanted_;
  Step when_fetched_;
  std::deque<Tree> trees_;
  std::set<std::string> seen_pins_;
  std::set<std::string> updated_;  // Submodules' addresses.
  Failures failures_;
};

}  // namespace superagent::git
