#pragma once

#include <cstdint>
#include <string>

#include "api.hpp"
#include "repositories.hpp"

namespace superagent::github {

// Each changed file's name and patch.
std::string text_of_files(const Json& files);

// A pull request's diff if that fits in `max_bytes`, and else the list of its files.
void describe_changes(Api& api, const RepoPtr& repo, std::int64_t number, std::size_t max_bytes,
                      const Done<std::string>& done);

}  // namespace superagent::github
