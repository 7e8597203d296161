#include "items.hpp"

#include <fmt/format.h>

#include "people.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

Note note_of(const Item& item, const std::string& title, const Json& json) {
  const auto body = string_at(json, "body");
  const Time created_at = time_at(json, "created_at");
  return {.item = item.str(),
          .version = digest(fmt::format("{}:{}{}", title.size(), title, body)),
          .author = login_of(member(json, "user")),
          .text = body,
          .created_at = created_at,
          .changed_at = std::max(created_at, updated_at(json))};
}

}  // namespace

std::optional<Item> Item::parse(std::string_view text) {
  const auto kind = parse_enum<ItemKind>(text.substr(0, text.find(':')));
  const auto id = number_after(text, ":");
  if (!kind || id <= 0) return {};
  return Item{*kind, id};
}

std::string Item::str() const { return fmt::format("{}:{}", name_of(kind), id); }

Time time_at(const Json& object, std::string_view key) {
  return parse_time(string_at(object, key)).value_or(Time{});
}

Time updated_at(const Json& item) { return time_at(item, "updated_at"); }

Note note_of_issue(const Json& issue) {
  return note_of({ItemKind::issue, integer_at(issue, "number")}, string_at(issue, "title"), issue);
}

Note note_of_comment(const Json& comment, ItemKind kind) {
  return note_of({kind, integer_at(comment, "id")}, "", comment);
}

bool is_pull(const Json& issue) {
  return member(issue, "pull_request").is_object() || issue.contains("head");
}

std::int64_t parent_number(const Json& comment) {
  const auto number = number_after(string_at(comment, "issue_url"), "/");
  return number != 0 ? number : number_after(string_at(comment, "pull_request_url"), "/");
}

Verdict verdict_of(const Json& review) {
  const auto state = lowercase(string_at(review, "state"));
  if (state == "changes_requested" || state == "request_changes") return Verdict::changes_requested;
  return state == "approved" ? Verdict::approved : Verdict::none;
}

PullHead head_of(const Json& pull, std::int64_t repository_id) {
  const Json& head = member(pull, "head");
  const Json& origin = member(head, "repo");
  return {.number = static_cast<int>(integer_at(pull, "number")),
          .open = string_at(pull, "state") == "open",
          .from_fork = !origin.is_object() || integer_at(origin, "id") != repository_id,
          .commit = string_at(head, "sha"),
          .branch = string_at(head, "ref"),
          .base_branch = string_at(member(pull, "base"), "ref"),
          .author = string_at(member(pull, "user"), "login"),
          // Gitea's `base.sha` is the base's present tip.
          .base_commit = pull.contains("merge_base") ? string_at(pull, "merge_base")
                                                     : string_at(member(pull, "base"), "sha"),
          // Before the merge, GitHub names a trial merge there.
          .merge_commit =
              string_at(pull, "merged_at").empty() ? "" : string_at(pull, "merge_commit_sha")};
}

}  // namespace superagent::github
