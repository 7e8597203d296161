#pragma once

#include <deque>
#include <map>
#include <set>

#include "contents.hpp"
#include "inspection.hpp"
#include "rules.hpp"

namespace superagent::git {

// The bundle is unpacked and examined in quarantine. After every check, what the commit needs is
// held for the push. The steps run in the order in which they are declared.
class Admit final : public Inspection {
 public:
  Admit(os::Loop& loop, Mirror& mirror, const Remote& remote, Candidate candidate,
        Done<Admission> done);

 private:
  // admit.cpp: the history.
  void begin() override;
  void recognise_repeat();
  void unpack_bundle();
  void list_new_commits();
  void check_base();
  void check_forks();
  void check_history();
  void check_own_size();

  // admit_paths.cpp: protected paths.
  void check_protected_paths();
  void rebase_as_git_would(const std::string& onto, std::deque<std::string> commits);
  void check_each_commit();
  void check_changes(const std::string& merge_option, Step next);
  void list_gains();
  void discount(const std::string& commit, Step next);

  // admit_contents.cpp: what the files hold.
  void check_secrets();
  std::set<std::string> starting_points() const;

  // admit_links.cpp: what they point to.
  void check_lfs();
  void check_lfs_files(const std::vector<NewObject>& files);
  void take_lfs_objects(const std::vector<NewObject>& targets);
  void check_links(const std::vector<NewObject>& lfs_targets);
  void hold_lfs_objects(Step next);

  // admit_copies.cpp: sign-offs and signatures.
  void copy_next();
  void sign_off(const std::string& text, WithOutput next);
  void sign(const std::string& text, WithOutput next);

  // admit_rewriting.cpp: what the push may replace.
  void check_branch_tip();
  void check_rewrite();
  void check_authorship();

  // admit.cpp again.
  void list_own_commits();
  void keep();
  void answer(const Result<>& outcome) override;

  std::filesystem::path admission_note() const;
  Arguments without_others(Arguments arguments) const;

  const Candidate candidate_;
  const std::string base_;
  std::string head_;  // The candidate's commit, then its copy.
  Admission admission_;
  Done<Admission> done_;
  std::vector<std::string> new_commits_;  // Not on the remote's branches. Parents come first.
  std::vector<std::string> own_commits_;  // Those of them that are not the confirmed fork's.
  std::map<std::string, std::vector<std::string>> parents_;
  std::size_t most_parents_ = 0;
  std::vector<NewObject> own_objects_;
  // What a rebase carries over from the commits that it replaces: from any, and from all together.
  std::set<Change> carried_;
  std::vector<Change> carried_in_all_;
  std::set<Change> gains_;
  std::map<std::string, std::string> copies_;
};

}  // namespace superagent::git
