#pragma once

#include <cstddef>
#include <string_view>

namespace superagent::github {

// Every way in which the servers that speak GitHub's API differ. The defaults are GitHub's own.
struct Dialect {
  static const Dialect& of(std::string_view api_url);

  // Lists.
  const char* page_size_query = "per_page=";
  std::size_t page_size = 100;
  bool sorts_by_update = true;

  // An issue's history. Without `/events` there is `/timeline`, which shows no requests.
  bool has_issue_events = true;
  const char* event_kind_key = "event";
  const char* event_actor_key = "actor";
  bool wraps_referrer = true;  // In a timeline: `source.issue`, and not `ref_issue`.

  // Otherwise a label must exist, and is addressed by its id.
  bool names_labels = true;
  const char* author_query = "creator";

  // Inline comments have endpoints of their own, and replies. Otherwise they are listed only by
  // review, and addressed as plain comments.
  bool has_review_threads = true;
  const char* comment_line_key = "line";
  bool has_comment_sides = true;

  // If not empty, a draft is a pull request whose title starts so, and is never `mergeable`.
  std::string_view draft_prefix;
  const char* assign_verb = "POST";
  const char* assign_path = "/assignees";  // Below the issue.
  const char* merge_verb = "PUT";
  const char* merge_method_key = "merge_method";
  const char* merge_head_key = "sha";
  const char* delete_branch_path = "/git/refs/heads/";
  bool has_check_runs = true;
  bool updates_branches = true;  // It says when a rule wants that.

  // Reading for models. Without patches in its lists, a server has ".diff" for a whole one.
  bool pages_comments = true;
  bool lists_patches = true;
  const char* commit_path = "/commits/";
  bool has_search = true;

  // The agent's address in commits.
  const char* noreply_domain = "users.noreply.";
  bool noreply_has_id = true;

  // For `doctor`.
  bool can_create_refs = true;
  const char* needs_admin_because = nullptr;
  const char* missing_features = nullptr;  // Null if they must be probed.

  bool marks_drafts_in_title() const { return !draft_prefix.empty(); }
};

}  // namespace superagent::github
