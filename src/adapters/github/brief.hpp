#pragma once

#include "services.hpp"

namespace superagent::github {

void read_brief(Services& services, const RepoPtr& repo, const Trigger& request, Done<Brief> done);

}  // namespace superagent::github
