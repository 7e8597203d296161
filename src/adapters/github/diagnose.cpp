// The checks of `doctor`: the sign-in, and each repository's access and features.

#include <fmt/core.h>

#include <array>

#include "services.hpp"
#include "signing_key.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// Each takes `write_interval`, which would add up to many minutes.
constexpr int max_tried_for_writing = 10;

struct Permission {
  const char* name;  // As a token's and an App's settings call it.
  const char* path;
  bool creates_refs = false;
};

// A POST with no field makes nothing. GitHub checks the permission first, and then answers 422.
constexpr std::array write_permissions{Permission{"Contents", "/git/refs", true},
                                       Permission{"Issues", "/issues"},
                                       Permission{"Pull requests", "/pulls"}};

class Diagnosis : public std::enable_shared_from_this<Diagnosis> {
 public:
  explicit Diagnosis(Services& services) : services_{services} {}

  // The steps hold only `this`; the last callback keeps the diagnosis alive.
  void run(const std::function<void(std::vector<Source::Finding>)>& done) {
    std::vector<Step> steps{std::bind_front(&Diagnosis::sign_in, this)};
    if (!services_.options.signing_key.empty()) {
      steps.emplace_back([this](const Done<>& checked) {
        check_signing_key(services_, [this, checked](Result<std::string> verdict) {
          add("signing_key", std::move(verdict));
          checked({});
        });
      });
    }
    for (const auto& name : services_.options.repositories) {
      steps.emplace_back(std::bind_front(
          name.ends_with("/*") ? &Diagnosis::examine_pattern : &Diagnosis::examine, this, name));
    }
    in_turn(std::move(steps), [self = shared_from_this(), done](const Result<>&) {
      done(std::move(self->findings_));
    });
  }

 private:
  void add(const std::string& subject, Result<std::string> result) {
    findings_.push_back({fmt::format("{} {}", source_name, subject), std::move(result)});
  }

  // Notes a failure, and goes on with the next repository.
  Done<> noting(const std::string& subject, const Done<>& done) {
    return [=, this](const Result<>& result) {
      if (!result) add(subject, std::unexpected{result.error()});
      done({});
    };
  }

  void sign_in(const Done<>& done) {
    if (services_.options.app && !os::find_program(services_.options.cli)) {
      add("cli", std::unexpected{gh_missing(services_.options)});
    }
    services_.repositories.sign_in([this, done](const Result<Identity>& identity) {
      if (!identity) {
        add("sign-in", std::unexpected{identity.error()});
        return done(std::unexpected{identity.error()});
      }
      add("sign-in",
          fmt::format("{} at {}, mentioned as @{}{}", identity->login,
                      web_host(services_.options.api_url), identity->handle, remarks_on_sign_in()));
      done({});
    });
  }

  std::string remarks_on_sign_in() const {
    if (const auto end = services_.api.token_expires_at()) {
      return "; its token expires at " + format_time(*end);
    }
    return services_.options.app && services_.options.label.empty()
               ? "; an App cannot be assigned or asked to review, but `github.label` can stand in"
               : "";
  }

  void examine_pattern(const std::string& pattern, const Done<>& done) {
    services_.repositories.expand(
        pattern, [=, this](const Result<std::vector<std::string>>& names) {
          if (!names) return noting(pattern, done)(std::unexpected{names.error()});
          add(pattern, fmt::format("{} repositories; the first is tried", names->size()));
          examine(names->front(), done);
        });
  }

  void examine(const std::string& name, const Done<>& done) {
    services_.repositories.open(name, [=, this](const Result<RepoPtr>& repo) {
      if (!repo) return noting(name, done)(std::unexpected{repo.error()});
      const auto access = access_to(**repo);
      add(name, access);
      std::vector<Step> steps{std::bind_front(&Diagnosis::try_reading, this, *repo)};
      if (access && tried_for_writing_++ < max_tried_for_writing) {
        steps.emplace_back(std::bind_front(&Diagnosis::try_writing, this, *repo));
      }
      in_turn(std::move(steps), noting(name, done));
    });
  }

  void try_reading(const RepoPtr& repo, const Done<>& done) {
    services_.api.get(
        repo->at("/issues?state=all&per_page=1"),
        then(done, [=, this](const Reply& issues) { probe_features(repo, issues.body, done); }));
  }

  // The account's role does not tell what its token may do.
  void try_writing(const RepoPtr& repo, const Done<>& done) {
    const auto granted = std::make_shared<std::vector<std::string>>();
    const auto refused = std::make_shared<std::vector<std::string>>();
    std::vector<Step> steps;
    for (const Permission& permission : write_permissions) {
      if (permission.creates_refs && !services_.api.dialect().can_create_refs) continue;
      Request request = repo->at(permission.path);
      // 404 is a refusal too; 409 is a repository without commits, and 410 one without issues.
      request.tolerate = {403, 404, 409, 410, 422};
      steps.emplace_back([=, this](const Done<>& tried) {
        services_.api.write("POST", request, Json::object(), then(tried, [=](const Reply& reply) {
                              (reply.status == 403 || reply.status == 404 ? refused : granted)
                                  ->emplace_back(permission.name);
                              tried({});
                            }));
      });
    }
    in_turn(std::move(steps), then(done, [=, this] {
              add(repo->name + " permissions", verdict_on(*granted, *refused));
              done({});
            }));
  }

  Result<std::string> verdict_on(const std::vector<std::string>& granted,
                                 const std::vector<std::string>& refused) const {
    if (refused.empty()) return "may write " + join(granted, ", ");
    return fail(ErrorKind::needs_operator, "The agent may not write " + join(refused, ", ") + ".",
                services_.options.app
                    ? "Grant that in the App's settings, and accept it for the installation."
                    : "Grant that to its token for this repository; a classic token needs the "
                      "`repo` scope.");
  }

  Result<std::string> may_not_read(const std::vector<std::string>& features) const {
    return fail(ErrorKind::needs_operator, "The agent may not read " + join(features, ", ") + ".",
                services_.api.has_fine_grained_token()
                    ? "A fine-grained token cannot be given check runs. Use a classic token with "
                      "the `repo` scope, `gh auth login`, or an App."
                    : "Let its token or App read Actions, Checks and Commit statuses.");
  }

  Result<std::string> access_to(const Repo& repo) const {
    if (const auto problem = repo.problem()) return std::unexpected{*problem};
    // An App's permissions are not shown on the repository.
    if (!repo.may_push && !services_.options.app) {
      return fail(ErrorKind::needs_operator, "The agent may not push to " + repo.name + ".",
                  "Give its account write access. " + services_.api.access_advice());
    }
    const char* why_admin = services_.api.dialect().needs_admin_because;
    if (why_admin && !repo.is_admin && services_.options.allow.empty()) {
      return fail(ErrorKind::needs_operator, why_admin,
                  "Make the agent an administrator of " + repo.name + ", or set `github.allow`.");
    }
    return fmt::format("{}, default branch {}", repo.is_public ? "public" : "private",
                       repo.default_branch);
  }

  void probe_features(const RepoPtr& repo, const Json& issues, const Done<>& done) {
    const auto subject = repo->name + " features";
    if (const char* missing = services_.api.dialect().missing_features) {
      add(subject, missing);
      return done({});
    }
    const auto off = std::make_shared<std::vector<std::string>>();
    const auto refused = std::make_shared<std::vector<std::string>>();
    const auto probe = [&](const std::string& path, const std::string& feature) -> Step {
      Request request = repo->at(with_query(path, "per_page=1"));
      // 409 and 422 are what a repository without commits answers.
      request.tolerate = {403, 404, 409, 410, 422};
      return [=, this](const Done<>& probed) {
        services_.api.get(request, then(probed, [=](const Reply& reply) {
                            if (reply.status == 403) refused->push_back(feature);
                            if (reply.status == 404)
                              off->push_back(feature + " (no such endpoint)");
                            probed({});
                          }));
      };
    };
    const auto commit = "/commits/" + url_encoded(repo->default_branch);
    // Without a recent `since`, GitHub times out on a very large repository.
    const auto since = "?since=" + format_time(services_.api.now());
    std::vector steps{probe("/pulls/comments" + since, "edits of review comments"),
                      probe("/actions/runs", "workflow runs"),
                      probe(commit + "/check-runs", "check runs"),
                      probe(commit + "/status", "commit statuses")};
    if (issues.is_array() && !issues.empty()) {
      steps.push_back(probe(fmt::format("/issues/{}/events", integer_at(issues.front(), "number")),
                            "requests by assignment, label or review request"));
    }
    in_turn(std::move(steps), then(done, [=, this] {
              if (!off->empty()) add(subject, "off: " + join(*off, "; "));
              if (!refused->empty()) add(subject, may_not_read(*refused));
              done({});
            }));
  }

  Services& services_;
  std::vector<Source::Finding> findings_;
  int tried_for_writing_ = 0;
};

}  // namespace

void diagnose(Services& services, std::function<void(std::vector<Source::Finding>)> done) {
  std::make_shared<Diagnosis>(services)->run(done);
}

}  // namespace superagent::github
