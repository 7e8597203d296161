#pragma once

#include "services.hpp"

namespace superagent::github {

// The API calls behind Forge. Each keeps the contract of the Forge method with its name.

void propose(Services& services, const RepoPtr& repo, const PullText& text, Done<Pull> done);
void mark_ready(Services& services, const RepoPtr& repo, const Json& pull, Done<> done);
void submit_review(Services& services, const RepoPtr& repo, const Json& pull, const Review& review,
                   Done<> done);
void rerun_failed_checks(Services& services, const RepoPtr& repo, const std::string& commit,
                         Done<> done);
void merge(Services& services, const RepoPtr& repo, const Json& pull, const std::string& commit,
           int max_lines, Done<> done);
void delete_branch(Services& services, const RepoPtr& repo, const Json& pull, Done<> done);

// "/pulls/N".
inline std::string path_of_pull(const Json& pull) {
  return "/pulls/" + std::to_string(integer_at(pull, "number"));
}

}  // namespace superagent::github
