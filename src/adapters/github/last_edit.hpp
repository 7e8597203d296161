#pragma once

#include "services.hpp"
#include "superagent/domain/brief.hpp"

namespace superagent::github {

// An issue's `updated_at` moves with each comment, label and assignment, and may be a second later
// than the comment that moved it. Where that would cast doubt on a stranger's `issue` for a request
// made at `asked_at`, this finds when its title or text last changed. Else it gives `updated_at`.
void read_last_edit(Services& services, const RepoPtr& repo, const Json& issue, Time asked_at,
                    Done<Time> done);

}  // namespace superagent::github
