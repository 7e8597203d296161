#pragma once

#include "services.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::github {

// The API calls behind Forge. Each keeps the contract of the Forge method with its name.

void propose(Services& services, const RepoPtr& repo, const PullText& text, Done<Pull> done);
void mark_ready(Services& services, const RepoPtr& repo, const Json& pull, Done<> done);
void submit_review(Services& services, const RepoPtr& repo, const Json& pull, const Review& review,
                   Done<> done);
void rerun_failed_checks(Services& services, const RepoPtr& repo, const std::string& commit,
                         Done<> done);
void merge(Services& services, const RepoPtr& repo, const Json& pull, const std::string& commit,
           const std::string& approved, int max_lines, Done<> done);
void delete_branch(Services& services, const RepoPtr& repo, const Json& pull, Done<> done);

// Likewise of Tracker.
void find_fixes(Api& api, const RepoPtr& repo, std::int64_t issue, Done<std::vector<Fix>> done);
void read_landing(Services& services, const RepoPtr& repo, int number, Done<Landing> done);
void read_issue_at(Api& api, const RepoPtr& repo, int number, Time when, Done<std::string> done);
void request_review(Api& api, const RepoPtr& repo, int number,
                    const std::vector<std::string>& reviewers, Done<> done);
void resolve_thread(Api& api, const RepoPtr& repo, int number, const std::string& reply_to,
                    Done<> done);
void update_branch(Services& services, const RepoPtr& repo, int number, const std::string& commit,
                   Done<std::string> done);
void add_pictures(Services& services, const RepoPtr& repo, const std::vector<Image>& pictures,
                  Done<std::vector<std::string>> done);

// "/pulls/N".
inline std::string path_of_pull(const Json& pull) {
  return "/pulls/" + std::to_string(integer_at(pull, "number"));
}

}  // namespace superagent::github
