// The pull requests that say they close an issue.
#include <fmt/core.h>

#include <algorithm>

#include "items.hpp"
#include "pulls.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/references.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t searched_events = 300;
constexpr std::size_t max_fixes = 5;

std::vector<Fix> fixes_among(const Json& events, const Repo& repo, std::int64_t issue,
                             const Dialect& dialect) {
  std::vector<Fix> fixes;
  for (const Json& event : events) {
    const Json& pull = dialect.wraps_referrer ? member(member(event, "source"), "issue")
                                              : member(event, "ref_issue");
    if (!is_pull(pull)) continue;
    Fix fix{static_cast<int>(integer_at(pull, "number")), string_at(pull, "html_url")};
    if (const Time at = time_at(member(pull, "pull_request"), "merged_at"); at != Time{})
      fix.merged_at = at;
    const auto closed = issues_closed_by(string_at(pull, "body"), repo.current_name);
    // One of another repository may be private.
    if (lowercase(fix.url).contains("/" + lowercase(repo.current_name) + "/pull") &&
        (fix.merged_at || string_at(pull, "state") == "open") &&
        std::ranges::count(closed, issue) > 0 &&
        std::ranges::count(fixes, fix.number, &Fix::number) == 0 && fixes.size() < max_fixes) {
      fixes.push_back(std::move(fix));
    }
  }
  return fixes;
}

}  // namespace

void find_fixes(Api& api, const RepoPtr& repo, std::int64_t issue, Done<std::vector<Fix>> done) {
  api.get_tail(repo->maybe_at(fmt::format("/issues/{}/timeline", issue)), searched_events,
               then(done, [=, &api](const Reply& events) {
                 done(fixes_among(events.body, *repo, issue, api.dialect()));
               }));
}

}  // namespace superagent::github
