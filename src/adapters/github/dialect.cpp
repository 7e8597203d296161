#include "dialect.hpp"

namespace superagent::github {
namespace {

constexpr Dialect github_dialect{};

constexpr Dialect gitea_dialect{
    .page_size_query = "page=1&limit=",
    .page_size = 50,
    .sorts_by_update = false,
    .has_issue_events = false,
    .event_kind_key = "type",
    .event_actor_key = "user",
    .wraps_referrer = false,
    .names_labels = false,
    .author_query = "created_by",
    .has_review_threads = false,
    .comment_line_key = "new_position",
    .has_comment_sides = false,
    .draft_prefix = "WIP: ",
    .assign_verb = "PATCH",
    .assign_path = "",
    .merge_verb = "POST",
    .merge_method_key = "Do",
    .merge_head_key = "head_commit_id",
    .delete_branch_path = "/branches/",
    .has_check_runs = false,
    .updates_branches = false,
    .pages_comments = false,
    .lists_patches = false,
    .commit_path = "/git/commits/",
    .has_search = false,
    .noreply_domain = "noreply.",
    .noreply_has_id = false,
    .can_create_refs = false,
    .needs_admin_because = "Gitea tells only a repository's administrators who may write to it.",
    .missing_features =
        "off, since Gitea lacks their endpoints: check runs with their logs and reruns (commit "
        "statuses work); answers inside review threads (they become comments); requests by "
        "assignment, label or review request"};

}  // namespace

const Dialect& Dialect::of(std::string_view api_url) {
  return api_url.ends_with("/api/v1") ? gitea_dialect : github_dialect;
}

}  // namespace superagent::github
