#pragma once

#include <optional>
#include <string>
#include <vector>

#include "items.hpp"
#include "services.hpp"

// What people wrote in an issue or a pull request, as briefs and `view` both read it.
namespace superagent::github {

// A file that a text links to.
struct AttachmentLink {
  std::string url;     // As it was written.
  std::string source;  // Where it can be had. It may be signed, and so is shown to nobody.
};

struct Writing : ReviewNote {
  Json user;
  bool is_member = false;  // A hint that the author may be allowed. Its absence says nothing.
  bool hidden = false;     // By a moderator.
  std::vector<AttachmentLink> files;
};
using Writings = std::vector<Writing>;

// Its role is the one known without a lookup.
Writing writing_of(Services& services, const Repo& repo, Note note, const Json& json);
// They must outlive the call. May call `done` at once.
void identify_authors(Services& services, const RepoPtr& repo,
                      const std::vector<Writing*>& writings, const Done<>& done);

// A request for "/LIST/NUMBER/REST". Only the rendered text has addresses that open a private
// repository's images.
Request rendered(const Repo& repo, std::string_view list, std::int64_t number,
                 std::string_view rest = {});

// Null if it is gone, or was moved to another repository, which may be private.
void read_issue(Services& services, const RepoPtr& repo, std::int64_t number,
                const Done<Json>& done);
// Its parent and sub-issues, each with a member "relation". They may be in any repository.
void read_relatives(Services& services, const RepoPtr& repo, const Json& issue,
                    const Done<Json>& done);
// Oldest first, but each thread of comments together.
void read_reviews(Services& services, const RepoPtr& repo, std::int64_t number,
                  const Done<Writings>& done);

// The configured name of the repository that holds `issue`, or else the name that the forge gives.
std::string repository_of(const Services& services, const Json& issue);
// "issue #7, closed 2027-01-02, opened 2026-12-24; labels: bug". `pull` may be null.
std::string facts_of(const Json& issue, const Json& pull = {}, std::string_view repository = {});
// Whether a fork's head may have moved at `asked_at` or later.
bool may_have_moved(const Json& pull, Time asked_at);
// The latest moment at which it may have.
Time moved_at(const Json& pull);
std::string day_of(Time time);

}  // namespace superagent::github
