#pragma once

#include "services.hpp"

namespace superagent::github {

void read_brief(Services& services, const RepoPtr& repo, const Trigger& request, Done<Brief> done);

// Whether `url` is where this server keeps what people attach.
bool is_attachment(const std::string& url, const std::string& api_url);

}  // namespace superagent::github
