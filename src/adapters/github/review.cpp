#include <algorithm>

#include "diff.hpp"
#include "items.hpp"
#include "markdown.hpp"
#include "pulls.hpp"

namespace superagent::github {
namespace {

DiffLines diff_of(const Json& files) {
  DiffLines diff;
  for (const Json& file : files) {
    auto& lines = diff[string_at(file, "filename")];
    if (member(file, "patch").is_string()) lines = lines_in(string_at(file, "patch"));
  }
  return diff;
}

Json body_of(const Review& review, bool for_gitea) {
  Json comments = Json::array();
  for (const ReviewComment& comment : review.comments) {
    Json entry{{"path", comment.path}, {"body", publishable(comment.text)}};
    entry[for_gitea ? "new_position" : "line"] = comment.line;
    if (!for_gitea) entry["side"] = "RIGHT";
    comments.push_back(std::move(entry));
  }
  Json body{{"event", "COMMENT"},
            {"body", publishable(review.text, review.marker)},
            {"comments", std::move(comments)}};
  if (!review.commit.empty()) body["commit_id"] = review.commit;
  return body;
}

}  // namespace

void submit_review(Services& services, const RepoPtr& repo, const Json& pull, const Review& review,
                   Done<> done) {
  Api& api = services.api;
  const auto path = path_of_pull(pull);
  // GitHub lists the files of the current head only. It judges an older one's lines itself.
  const bool can_check = review.commit.empty() || review.commit == head_of(pull, repo->id).commit;
  const auto check = [=, &api](const Done<>& checked) {
    if (review.comments.empty() || !can_check) return checked({});
    api.get_all(
        repo->maybe_at(path + "/files"), then(checked, [=](const Reply& files) {
          checked(files.ok() ? check_lines(review.comments, diff_of(files.body)) : Result<>{});
        }));
  };
  const auto submit = [=, &api](const Done<>& submitted) {
    api.write("POST", repo->at(path + "/reviews"), body_of(review, api.is_gitea()),
              discarding(submitted));
  };
  api.get_all(repo->at(path + "/reviews"), then(done, [=, &services](const Reply& earlier) {
                const bool is_there = std::ranges::any_of(earlier.body, [&](const Json& one) {
                  return services.people.is_self(member(one, "user")) &&
                         has_marker(string_at(one, "body"), review.marker);
                });
                if (is_there) return done({});
                in_turn({check, submit}, done);
              }));
}

}  // namespace superagent::github
