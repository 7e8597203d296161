#pragma once

#include "repositories.hpp"
#include "superagent/domain/brief.hpp"

namespace superagent::github {

bool is_submitted(const Json& review);
Note note_of_review(const Json& review);
InlineComment inline_comment_of(const Json& comment);

// The inline comments of all `reviews`. `request` is for "/pulls/N/comments".
void read_review_comments(Api& api, const RepoPtr& repo, const Request& request,
                          const Json& reviews, const Done<Json>& done);

}  // namespace superagent::github
