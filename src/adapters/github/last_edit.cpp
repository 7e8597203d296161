#include "last_edit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "items.hpp"

namespace superagent::github {
namespace {

constexpr const char* query =
    "query($id: ID!) { node(id: $id) { "
    "... on Issue { lastEditedAt } ... on PullRequest { lastEditedAt } } }";

void read_history(Api& api, const RepoPtr& repo, std::int64_t number, const std::string& node_id,
                  Time created_at, const Done<Time>& done) {
  api.query(repo->name, query, {{"id", node_id}}, then(done, [=, &api](const Json& data) {
              const Json& node = member(data, "node");
              if (!node.contains("lastEditedAt")) return done(refuse("GitHub does not say."));
              const Time edited_at = std::max(created_at, time_at(node, "lastEditedAt"));
              api.get_all(repo->at(fmt::format("/issues/{}/events", number)),
                          then(done, [=](const Reply& events) {
                            Time last = edited_at;
                            for (const Json& event : events.body) {
                              if (string_at(event, "event") != "renamed") continue;
                              last = std::max(last, time_at(event, "created_at"));
                            }
                            done(last);
                          }));
            }));
}

}  // namespace

void read_last_edit(Services& services, const RepoPtr& repo, const Json& issue, Time asked_at,
                    Done<Time> done) {
  const Note note = note_of_issue(issue);
  const Time latest = note.changed_at;
  if (latest <= asked_at || !services.api.dialect().has_issue_events) return done(latest);
  // What cannot be learnt stays in doubt.
  const Done<Time> read = [=](Result<Time> edited_at) {
    if (edited_at) return done(edited_at);
    const ErrorKind kind = edited_at.error().kind;
    if (kind != ErrorKind::transient && kind != ErrorKind::uncertain) return done(latest);
    edited_at.error().kind = ErrorKind::transient;
    done(edited_at);
  };
  services.people.identify(
      repo, member(issue, "user"),
      then(done, [=, &services, number = integer_at(issue, "number"),
                  node_id = string_at(issue, "node_id"), created_at = note.created_at](Role role) {
        if (role != Role::stranger) return done(latest);
        read_history(services.api, repo, number, node_id, created_at, read);
      }));
}

}  // namespace superagent::github
