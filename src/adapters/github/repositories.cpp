#include "repositories.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

std::vector<std::string> merge_methods_of(const Json& json) {
  std::vector<std::string> methods;
  const auto allows = [&](std::string_view key) { return member(json, key) != false; };
  if (allows("allow_merge_commit")) methods.emplace_back("merge");
  if (allows("allow_squash_merge")) methods.emplace_back("squash");
  if (allows("allow_rebase_merge") || methods.empty()) methods.emplace_back("rebase");
  return methods;
}

Repo repo_from(const std::string& name, const Json& json) {
  const Json& permissions = member(json, "permissions");
  const auto full_name = string_at(json, "full_name");
  return {.name = name,
          .current_name = full_name.empty() ? name : full_name,
          .id = integer_at(json, "id"),
          .is_public = !flag_at(json, "private"),
          .archived = flag_at(json, "archived"),
          .may_push = member(permissions, "push") != false,
          .is_admin = flag_at(permissions, "admin"),
          .default_branch = string_at(json, "default_branch"),
          .clone_url = string_at(json, "clone_url"),
          .merge_methods = merge_methods_of(json)};
}

// All that `repo_from` reads.
Json fields_of(const Json& json) {
  Json fields = Json::object();
  for (const char* key :
       {"id", "full_name", "private", "archived", "permissions", "default_branch", "clone_url",
        "allow_merge_commit", "allow_squash_merge", "allow_rebase_merge"}) {
    fields[key] = member(json, key);
  }
  return fields;
}

std::unexpected<Error> unseen(const Api& api, const std::string& name) {
  const auto cause = name.ends_with("/*")
                         ? name + " names no repository that the agent may push to."
                         : name + " does not exist on GitHub, or the agent may not see it.";
  return fail(ErrorKind::needs_operator, cause,
              "Correct `github.repositories`, or give the agent access. " + api.access_advice());
}

}  // namespace

Request Repo::at(const std::string& path) const { return {name, "/repos/" + current_name + path}; }

Request Repo::maybe_at(const std::string& path) const {
  Request request = at(path);
  request.tolerate = {404, 410};
  return request;
}

Thread Repo::thread(std::int64_t number, std::string title, std::string url) const {
  return {.source = std::string{source_name},
          .key = fmt::format("{}#{}", name, number),
          .audience = std::string{is_public ? public_audience : team_audience},
          .repository = name,
          .title = std::move(title),
          .url = std::move(url)};
}

std::optional<Error> Repo::problem() const {
  if (archived) {
    return Error{ErrorKind::needs_operator, name + " is archived, so nothing can be written to it.",
                 "Unarchive it, or remove it from `github.repositories`."};
  }
  if (equal_ignoring_case(name, current_name)) return {};
  return Error{ErrorKind::needs_operator,
               name + " was renamed to " + current_name + ". It is still served.",
               "Change its name in the config once its tickets have ended."};
}

Result<Identity> Repositories::adopt(const std::string& login, const std::string& handle,
                                     std::int64_t id) {
  if (handle.empty()) {
    return fail(ErrorKind::needs_operator, options_.api_url + " does not answer as GitHub's API.",
                "Check `github.api_url`; an Enterprise Server's ends in /api/v3.");
  }
  auto host = web_host(options_.api_url);
  host = host.substr(0, host.rfind(':'));
  const Dialect& dialect = api_.dialect();
  const auto number = id == 0 || !dialect.noreply_has_id ? "" : fmt::format("{}+", id);
  identity_ = {login, handle, number + login + "@" + dialect.noreply_domain + host};
  return identity_;
}

void Repositories::identify_app(const Done<Identity>& done) {
  api_.get({.url = "/app", .tolerate = {404}}, then(done, [this, done](const Reply& app) {
             const auto slug = string_at(app.body, "slug");
             const auto login = slug + "[bot]";
             if (options_.repositories.empty()) return done(adopt(login, slug, 0));
             // The id only links commits to the App's picture.
             api_.get({options_.repositories.front(), "/users/" + url_encoded(login)},
                      [=, this](const Result<Reply>& user) {
                        done(adopt(login, slug, user ? integer_at(user->body, "id") : 0));
                      });
           }));
}

void Repositories::sign_in(Done<Identity> done) {
  if (!identity_.login.empty()) {
    return loop_.post(lifetime_.guard([this, done] { done(identity_); }));
  }
  sign_ins_.join("", std::move(done), [this](const Done<Identity>& signed_in) {
    if (options_.app) return identify_app(signed_in);
    api_.get({.url = "/user", .tolerate = {404}},
             then(signed_in, [this, signed_in](const Reply& user) {
               const auto login = string_at(user.body, "login");
               signed_in(adopt(login, login, integer_at(user.body, "id")));
             }));
  });
}

bool Repositories::is_configured(const std::string& name) const {
  const auto pattern = owner_of(name) + "/*";
  return std::ranges::any_of(options_.repositories, [&](const std::string& entry) {
    return entry == name || entry == pattern;
  });
}

std::string Repositories::description(const std::string& name) const {
  const Known& known = known_.at(name);
  return known.etag.empty() ? "" : dump_json({{"etag", known.etag}, {"fields", known.fields}});
}

void Repositories::recall(const std::string& name, const std::string& description) {
  const Json stored = parse_json(description);
  known_.try_emplace(name,
                     Known{.etag = string_at(stored, "etag"), .fields = member(stored, "fields")});
}

RepoPtr Repositories::known(const std::string& name) const {
  for (const auto& [configured, entry] : known_) {
    if (!entry.repo) continue;
    if (equal_ignoring_case(name, configured) ||
        equal_ignoring_case(name, entry.repo->current_name)) {
      return entry.repo;
    }
  }
  return nullptr;
}

std::string Repositories::configured_name(std::int64_t id, const std::string& full_name) const {
  if (const auto found = names_.find(id); found != names_.end()) return found->second;
  auto name = lowercase(full_name);
  return is_configured(name) ? name : "";
}

void Repositories::open(const std::string& name, Done<RepoPtr> done, Duration max_age) {
  sign_in(then(done, [=, this](const Identity&) {
    if (!is_configured(name)) {
      return done(refuse(name + " is not among `github.repositories`."));
    }
    const Known& known = known_[name];
    if (known.repo && steady_now() - known.read_at < max_age) return done(known.repo);
    reads_.join(name, done, std::bind_front(&Repositories::read, this, name));
  }));
}

void Repositories::read(const std::string& name, const Done<RepoPtr>& done) {
  Known& known = known_[name];
  Request request = (known.repo ? *known.repo : Repo{name, name}).maybe_at("");
  request.etag = known.etag;
  api_.get(request, then(done, [this, name, done, &known](const Reply& reply) {
             if (!reply.ok() && !reply.unchanged()) {
               known.read_at = {};
               return done(unseen(api_, name));
             }
             if (reply.ok()) known.fields = fields_of(reply.body);
             if (reply.ok() || !known.repo) {
               if (known.repo) names_.erase(known.repo->id);
               known.repo = std::make_shared<Repo>(repo_from(name, known.fields));
               names_.emplace(known.repo->id, name);
             }
             known.etag = reply.etag;
             known.read_at = steady_now();
             done(known.repo);
           }));
}

void Repositories::expand(const std::string& pattern, Done<std::vector<std::string>> done) {
  if (options_.app) return list(pattern, {"/installation/repositories"}, done);
  // A person's private repositories are listed only among the agent's own.
  list(pattern, {"/orgs/" + owner_of(pattern) + "/repos", "/user/repos"}, done);
}

void Repositories::list(const std::string& pattern, std::vector<std::string> paths,
                        const Done<std::vector<std::string>>& done) {
  if (paths.empty()) return done(unseen(api_, pattern));
  const Request request{.scope = pattern,
                        .url = paths.front(),
                        .tolerate = {404},
                        .list_key = options_.app ? "repositories" : ""};
  paths.erase(paths.begin());
  api_.get_all(request, then(done, [=, this](const Reply& reply) {
                 std::vector<std::string> names;
                 for (const Json& repo : reply.body) {
                   const auto full_name = string_at(repo, "full_name");
                   if (lowercase(owner_of(full_name)) != owner_of(pattern)) continue;
                   // An App is told that it may do nothing, whatever it may do.
                   const bool may_push =
                       options_.app || member(member(repo, "permissions"), "push") != false;
                   if (flag_at(repo, "archived") || !may_push) continue;
                   names.push_back(configured_name(integer_at(repo, "id"), full_name));
                 }
                 if (names.empty()) return list(pattern, paths, done);
                 done(std::move(names));
               }));
}

}  // namespace superagent::github
