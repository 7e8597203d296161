#include "reviews.hpp"

#include <fmt/core.h>

#include "items.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {

bool is_submitted(const Json& review) {
  const auto state = lowercase(string_at(review, "state"));
  // Gitea lists a request for a review as one.
  return state != "pending" && state != "dismissed" && state != "request_review";
}

Note note_of_review(const Json& review) {
  Note note = note_of_comment(review, ItemKind::review);
  note.created_at = note.changed_at = time_at(review, "submitted_at");
  return note;
}

InlineComment inline_comment_of(const Json& comment) {
  const auto number = [&](std::string_view key) {
    return static_cast<int>(integer_at(comment, key));
  };
  const auto parent = integer_at(comment, "in_reply_to_id");
  InlineComment result{.reply_to = std::to_string(parent != 0 ? parent : integer_at(comment, "id")),
                       .path = string_at(comment, "path"),
                       .hunk = std::string{tail(string_at(comment, "diff_hunk"), 2000)},
                       .text = string_at(comment, "body"),
                       .is_reply = parent != 0};
  // GitHub's `position` counts lines of the diff. Gitea's counts the new file's, and its
  // `original_position` the old file's.
  if (comment.contains("resolver")) {
    result.old_side = number("position") == 0;
    result.line = number(result.old_side ? "original_position" : "position");
  } else if (string_at(comment, "subject_type") != "file") {  // That has line 1.
    result.outdated = number("line") == 0 && number("original_line") != 0;
    result.line = number(result.outdated ? "original_line" : "line");
    result.start_line = number(result.outdated ? "original_start_line" : "start_line");
    result.old_side = string_at(comment, "side") == "LEFT";
  }
  return result;
}

void read_review_comments(Api& api, const RepoPtr& repo, const Request& request,
                          const Json& reviews, const Done<Json>& done) {
  if (api.dialect().has_review_threads) {
    return api.get_all(request, then(done, [done](Reply reply) { done(std::move(reply.body)); }));
  }
  // Gitea lists them only by review.
  const auto comments = std::make_shared<Json>(Json::array());
  std::vector<Step> steps;
  for (const Json& review : reviews) {
    if (integer_at(review, "comments_count") == 0) continue;
    const auto path = fmt::format("/pulls/{}/reviews/{}/comments",
                                  number_after(request.url, "/pulls/"), integer_at(review, "id"));
    steps.emplace_back([=, &api](const Done<>& read) {
      api.get(repo->maybe_at(path), then(read, [=](const Reply& reply) {
                for (const Json& comment : reply.body) comments->push_back(comment);
                read({});
              }));
    });
  }
  in_turn(std::move(steps), then(done, [=] { done(std::move(*comments)); }));
}

}  // namespace superagent::github
