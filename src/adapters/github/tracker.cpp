// The Tracker port: who may act, which labels exist, and all but the changing of an issue.
#include "tracker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "description.hpp"
#include "items.hpp"
#include "markdown.hpp"
#include "pulls.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_listed_bytes = 2000;
constexpr Duration clock_tolerance = 1min;

bool may_triage(const Json& rights) {
  const auto permission = string_at(rights, "permission");
  return string_at(rights, "role_name") == "triage" ||
         !(permission.empty() || permission == "none" || permission == "read");
}

// The entries of `known` for the request's labels. GitHub would create a misspelt one.
Result<Json> labels_among(const Reply& known, const IssueRequest& request, const Dialect& dialect) {
  Json labels = Json::array();
  for (const std::string& name : request.labels) {
    const auto found = std::find_if(known.body.begin(), known.body.end(), [&](const Json& label) {
      return equal_ignoring_case(string_at(label, "name"), name);
    });
    const bool may_create = !known.ok() || std::ranges::count(request.labels_to_create, name) > 0;
    if (found == known.body.end() && !(may_create && dialect.names_labels)) {
      return refuse(
          fmt::format("there is no label `{}`, so nothing was changed.", clip(name, 100)),
          clip(names_in({{"all", known.body}}, "all", "name", "The labels are"), max_listed_bytes));
    }
    labels.push_back(found == known.body.end() ? Json{{"name", name}} : *found);
  }
  return labels;
}

class GitHubTracker final : public Tracker {
 public:
  explicit GitHubTracker(Services& services) : services_{services}, api_{services.api} {}

  void update(const IssueChange& wanted, Done<Acted> done) override {
    const bool triages = !wanted.labels.empty() || !wanted.remove_labels.empty() ||
                         !wanted.assign.empty() || !wanted.unassign.empty() || wanted.state;
    prepare(wanted, triages, done, [=, this](const RepoPtr& repo, const Json& labels) {
      IssueChange change = wanted;
      change.labels.clear();
      for (const Json& label : labels) change.labels.push_back(string_at(label, "name"));
      update_issue(services_, repo, change, done);
    });
  }

  void open(const NewIssue& issue, Done<Acted> done) override {
    prepare(issue, !issue.labels.empty(), done, [=, this](const RepoPtr& repo, const Json& labels) {
      Json body{{"title", publishable(issue.title)},
                {"body", publishable(issue.body, issue.marker)}};
      for (const Json& label : labels)
        body["labels"].push_back(member(label, api_.dialect().names_labels ? "name" : "id"));
      const Time since = api_.now() - (system_now() - issue.since) - clock_tolerance;
      const auto path = fmt::format("/issues?state=all&since={}&{}={}",
                                    format_time(std::chrono::floor<std::chrono::seconds>(since)),
                                    api_.dialect().author_query,
                                    url_encoded(services_.repositories.identity().login));
      api_.get_all(repo->at(path), then(done, [=, this](const Reply& ours) {
                     for (const Json& one : ours.body) {
                       if (services_.people.is_self(member(one, "user")) &&
                           has_marker(string_at(one, "body"), issue.marker)) {
                         return done(opened(one));
                       }
                     }
                     api_.write("POST", repo->at("/issues"), body,
                                then(done, [done](const Reply& made) { done(opened(made.body)); }));
                   }));
    });
  }

  void add_to_footer(const std::string& repository, int number, const std::string& line,
                     Done<> done) override {
    services_.repositories.open(
        repository, then(done, [=, this](const RepoPtr& repo) {
          const Request pull = repo->at(fmt::format("/pulls/{}", number));
          api_.get(pull, then(done, [=, this](const Reply& reply) {
                     const auto before = as_stored(string_at(reply.body, "body"));
                     const auto after = with_footer_line(before, line);
                     if (after == before) return done({});
                     api_.write("PATCH", pull, {{"body", after}}, discarding(done));
                   }));
        }));
  }

  void delete_comment(const std::string& repository, const std::string& item,
                      Done<> done) override {
    services_.repositories.open(
        repository, then(done, [=, this](const RepoPtr& repo) {
          const auto comment = Item::parse(item);
          if (!comment || comment->kind != ItemKind::comment) return done({});
          api_.write("DELETE", repo->maybe_at(fmt::format("/issues/comments/{}", comment->id)),
                     Json::object(), discarding(done));
        }));
  }

  void find_fixes(const std::string& repository, int issue, Done<std::vector<Fix>> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::find_fixes(api_, repo, issue, done);
                                }));
  }

  void read_landing(const std::string& repository, int number, Done<Landing> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::read_landing(services_, repo, number, done);
                                }));
  }

  void read_issue_at(const std::string& repository, int number, Time when,
                     Done<std::string> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::read_issue_at(api_, repo, number, when, done);
                                }));
  }

  void request_review(const std::string& repository, int number,
                      const std::vector<std::string>& reviewers, Done<> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::request_review(api_, repo, number, reviewers, done);
                                }));
  }

  void resolve_thread(const std::string& repository, int number, const std::string& reply_to,
                      Done<> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::resolve_thread(api_, repo, number, reply_to, done);
                                }));
  }

  void update_branch(const std::string& repository, int number, const std::string& commit,
                     Done<std::string> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::update_branch(services_, repo, number, commit, done);
                                }));
  }

  void add_pictures(const std::string& repository, const std::vector<Image>& pictures,
                    Done<std::vector<std::string>> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  github::add_pictures(services_, repo, pictures, done);
                                }));
  }

 private:
  using Prepared = std::function<void(const RepoPtr&, const Json& labels)>;

  static Result<Acted> opened(const Json& issue) {
    const auto number = static_cast<int>(integer_at(issue, "number"));
    if (number == 0) return fail(ErrorKind::uncertain, "GitHub's answer names no issue.");
    return Acted{.number = number,
                 .text = fmt::format("Opened {}. {}", string_at(issue, "html_url"),
                                     names_in(issue, "labels", "name", "Labels"))};
  }

  // To be listed in `allow` is no right to triage.
  void has_rights(const RepoPtr& repo, const std::string& login, bool triages,
                  const Done<bool>& done) {
    services_.people.identify(
        repo, Json{{"login", login}}, then(done, [=, this](Role role) {
          if (role != Role::allowed || !triages || services_.options.allow.empty())
            return done(role == Role::allowed);
          api_.get(repo->maybe_at("/collaborators/" + url_encoded(login) + "/permission"),
                   then(done, [done](const Reply& rights) { done(may_triage(rights.body)); }));
        }));
  }

  void prepare(IssueRequest request, bool triages, const Done<Acted>& done, const Prepared& next) {
    services_.repositories.open(
        request.repository, then(done, [=, this](const RepoPtr& repo) mutable {
          if (request.requesters.empty()) return find_labels(repo, request, done, next);
          const std::string login = request.requesters.back();
          request.requesters.pop_back();
          has_rights(repo, login, triages, then(done, [=, this](bool may) {
                       if (may) return prepare(request, triages, done, next);
                       done(Acted{.outcome = Acted::Outcome::forbidden, .text = login});
                     }));
        }));
  }

  void find_labels(const RepoPtr& repo, const IssueRequest& request, const Done<Acted>& done,
                   const Prepared& next) {
    if (request.labels.empty()) return next(repo, Json::array());
    api_.get_all(repo->maybe_at("/labels"), then(done, [=, this](const Reply& known) {
                   const auto labels = labels_among(known, request, api_.dialect());
                   labels ? next(repo, *labels) : done(std::unexpected{labels.error()});
                 }));
  }

  Services& services_;
  Api& api_;
};

}  // namespace

std::string names_in(const Json& issue, const char* list, const char* key, const char* heading) {
  std::vector<std::string> names;
  for (const Json& entry : member(issue, list)) names.push_back(string_at(entry, key));
  return fmt::format("{}: {}.", heading, names.empty() ? "none" : join(names, ", "));
}

std::unique_ptr<Tracker> make_tracker(Services& services) {
  return std::make_unique<GitHubTracker>(services);
}

}  // namespace superagent::github
