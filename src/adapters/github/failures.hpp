#pragma once

#include <string>
#include <vector>

#include "checks.hpp"

namespace superagent::github {

// Why checks are red, in their own words, which nobody has vouched for.
struct Failures {
  // For each of the first three to fail: a heading, its summary, annotations and log excerpt.
  std::string text;
  std::optional<Error> unread;  // Why a log is missing from it. One may yet appear.
  bool never_started = false;   // GitHub would not run them, as for an unpaid bill.
};

// The failures, if there are any. Most of the rest are warnings about the runner.
std::string lines_of_annotations(const Json& annotations);

// `text` has about `max_bytes` at most. A log that cannot be read is no error.
void read_failures(Api& api, const RepoPtr& repo, std::vector<Check> red, std::size_t max_bytes,
                   Done<Failures> done);

// The names of a commit's red checks, followed by their `Failures`. Empty if none is red.
void describe_red_checks(Api& api, const RepoPtr& repo, const std::string& commit,
                         std::size_t max_bytes, Done<std::string> done);

}  // namespace superagent::github
