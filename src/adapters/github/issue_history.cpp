// An issue as it stood at some time.
#include <fmt/core.h>

#include "items.hpp"
#include "pulls.hpp"
#include "superagent/domain/references.hpp"

namespace superagent::github {
namespace {

// Each `diff` is the whole text after that edit. The first edit also lists the original.
constexpr const char* edits_query =
    "query($id: ID!) { node(id: $id) { "
    "... on Issue { userContentEdits(first: 100) { nodes { editedAt diff } } } } }";

std::optional<std::string> body_at(const Json& issue, const Json& data, Time when) {
  const Json& edits = member(member(member(data, "node"), "userContentEdits"), "nodes");
  if (edits.is_array() && edits.empty()) return string_at(issue, "body");
  const Json* latest = nullptr;
  for (const Json& edit : edits) {
    const Time at = time_at(edit, "editedAt");
    if (at <= when && (!latest || at > time_at(*latest, "editedAt"))) latest = &edit;
  }
  // People can delete a version.
  if (!latest || !member(*latest, "diff").is_string()) return std::nullopt;
  return string_at(*latest, "diff");
}

std::string title_at(const Json& issue, const Json& events, Time when) {
  for (const Json& event : events) {
    if (string_at(event, "event") == "renamed" && time_at(event, "created_at") > when)
      return string_at(member(event, "rename"), "from");
  }
  return string_at(issue, "title");
}

void rewind(Api& api, const RepoPtr& repo, const Json& issue, Time when,
            const Done<std::string>& done) {
  if (!issue.is_object() || is_pull(issue) || time_at(issue, "created_at") > when) return done("");
  if (updated_at(issue) <= when)
    return done(string_at(issue, "title") + "\n\n" + string_at(issue, "body"));
  if (!api.dialect().has_issue_events) return done("");
  api.query(repo->name, edits_query, {{"id", string_at(issue, "node_id")}},
            then(done, [=, &api](const Json& data) {
              const auto body = body_at(issue, data, when);
              if (!body) return done("");
              api.get_all(repo->at(fmt::format("/issues/{}/events", integer_at(issue, "number"))),
                          then(done, [=](const Reply& events) {
                            done(title_at(issue, events.body, when) + "\n\n" + *body);
                          }));
            }));
}

}  // namespace

void read_issue_at(Api& api, const RepoPtr& repo, int number, Time when, Done<std::string> done) {
  const auto address = [repo](int of) { return repo->maybe_at(fmt::format("/issues/{}", of)); };
  const auto take =
      then(done, [=, &api](const Reply& issue) { rewind(api, repo, issue.body, when, done); });
  api.get(address(number), then(done, [=, &api](const Reply& first) {
            const auto closed = issues_closed_by(string_at(first.body, "body"), repo->current_name);
            if (!is_pull(first.body) || closed.empty())
              return rewind(api, repo, first.body, when, done);
            api.get(address(closed.front()), take);
          }));
}

}  // namespace superagent::github
