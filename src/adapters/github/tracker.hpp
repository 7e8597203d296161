#pragma once

#include "services.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::github {

std::unique_ptr<Tracker> make_tracker(Services& services);

// Tracker::update, once the requesters' rights are known. `labels` are spelt as the server does.
void update_issue(Services& services, const RepoPtr& repo, const IssueChange& change,
                  Done<Acted> done);

// "Labels: a, b." for one of the issue's lists.
std::string names_in(const Json& issue, const char* list, const char* key, const char* heading);

}  // namespace superagent::github
