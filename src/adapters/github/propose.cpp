#include <fmt/core.h>

#include "items.hpp"
#include "markdown.hpp"
#include "pulls.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_title = 240;
// GitHub's clock is known only to the second, and from answers that took their time.
constexpr Duration clock_tolerance = 1min;
// On Gitea, a draft is a pull request with such a title.
constexpr std::string_view draft_prefix = "WIP: ";

void set_draft(Api& api, const RepoPtr& repo, const Json& pull, bool draft, const Done<>& done) {
  api.graphql(repo->name,
              fmt::format("mutation($id: ID!) {{ {}(input: {{pullRequestId: $id}}) "
                          "{{ pullRequest {{ isDraft }} }} }}",
                          draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview"),
              {{"id", string_at(pull, "node_id")}}, done);
}

// Lets a step that the server will never take pass, with a line in the log.
Done<> unless_refused(const Done<>& done) {
  return [done](const Result<>& result) {
    if (result || result.error().kind != ErrorKind::permanent) return done(result);
    log::warning("github: {}", result.error().message());
    done({});
  };
}

class Proposal : public std::enable_shared_from_this<Proposal> {
 public:
  Proposal(Services& services, RepoPtr repo, PullText text, Done<Pull> done)
      : services_{services},
        api_{services.api},
        repo_{std::move(repo)},
        text_{std::move(text)},
        done_{std::move(done)} {}

  void look() { api_.get_all(pulls_that_are("open"), next(&Proposal::on_list)); }

 private:
  // Newest first. Gitea lists those of other branches too.
  Request pulls_that_are(std::string_view state) const {
    const auto head = url_encoded(owner_of(repo_->current_name) + ":" + text_.branch);
    return repo_->at(fmt::format("/pulls?state={}&head={}", state, head));
  }

  bool is_from_branch(const Json& pull) const {
    const PullHead head = head_of(pull, repo_->id);
    return !head.from_fork && head.branch == text_.branch;
  }

  Done<Reply> next(void (Proposal::*step)(const Reply&)) {
    return then(done_, std::bind_front(step, shared_from_this()));
  }

  Json words() const {
    const auto prefix = api_.is_gitea() && text_.draft ? draft_prefix : "";
    return {{"title", std::string{prefix} + publishable(first_words(text_.title, max_title))},
            {"body", with_footer(text_.body, text_.footer)}};
  }

  void on_list(const Reply& list) {
    for (const Json& pull : list.body) {
      if (string_at(pull, "state") == "open" && is_from_branch(pull)) return update(pull);
    }
    if (!text_.tried_since) return on_none();
    api_.get_page(pulls_that_are("closed"), next(&Proposal::on_closed_list));
  }

  // An older one is of other work, whose branch had the same name.
  void on_closed_list(const Reply& list) {
    const Time since = api_.now() - (system_now() - *text_.tried_since) - clock_tolerance;
    for (const Json& pull : list.body) {
      if (is_from_branch(pull) && time_at(pull, "created_at") >= since) {
        return done_(result_of(pull));
      }
    }
    on_none();
  }

  void on_none() {
    if (!was_told_it_exists_) return create();
    done_(fail(ErrorKind::transient,
               "GitHub has a pull request from " + text_.branch + ", but does not list it yet."));
  }

  void create() {
    Json body = words();
    body["head"] = text_.branch;
    body["base"] = text_.base_branch.empty() ? repo_->default_branch : text_.base_branch;
    if (text_.draft) body["draft"] = true;
    Request request = repo_->at("/pulls");
    request.tolerate = {409, 422};
    api_.write("POST", request, body, next(&Proposal::on_created));
  }

  void on_created(const Reply& reply) {
    if (reply.ok()) return finish(reply.body);
    const auto complaint = lowercase(reply.complaint);
    if (complaint.contains("already exists")) {
      was_told_it_exists_ = true;
      return look();
    }
    if (text_.draft && complaint.contains("draft")) {
      text_.draft = false;  // Some plans have none.
      return create();
    }
    done_(refuse("GitHub refused the pull request: " + reply.complaint));
  }

  void update(const Json& pull) {
    // Someone else's words, and whether they call it a draft, are theirs.
    if (!services_.people.is_self(member(pull, "user"))) return done_(result_of(pull));
    const Json wanted = words();
    const auto reword = [=, this](const Done<>& done) {
      const auto same = [&](const char* key) {
        return string_at(pull, key) == string_at(wanted, key);
      };
      if (same("title") && same("body")) return done({});
      api_.write("PATCH", repo_->at(path_of_pull(pull)), wanted, discarding(done));
    };
    const auto redraft = [=, this](const Done<>& done) {
      if (api_.is_gitea() || flag_at(pull, "draft") == text_.draft) return done({});
      set_draft(api_, repo_, pull, text_.draft, unless_refused(done));
    };
    in_turn({reword, redraft},
            then(done_, std::bind_front(&Proposal::finish, shared_from_this(), pull)));
  }

  void finish(const Json& pull) {
    const Pull result = result_of(pull);
    if (result.number == 0) {
      return done_(fail(ErrorKind::uncertain, "GitHub's answer names no pull request."));
    }
    if (text_.assignee.empty() || !member(pull, "assignees").empty()) return done_(result);
    const auto issue = fmt::format("/issues/{}", result.number);
    const bool gitea = api_.is_gitea();
    api_.write(gitea ? "PATCH" : "POST", repo_->at(gitea ? issue : issue + "/assignees"),
               {{"assignees", Json::array({text_.assignee})}},
               [done = done_, result](const Result<Reply>&) { done(result); });
  }

  Pull result_of(const Json& pull) const {
    const auto number = static_cast<int>(integer_at(pull, "number"));
    const bool is_ours = services_.people.is_self(member(pull, "user"));
    return {number, repo_->thread(number, is_ours ? text_.title : string_at(pull, "title"),
                                  string_at(pull, "html_url"))};
  }

  Services& services_;
  Api& api_;
  RepoPtr repo_;
  PullText text_;
  Done<Pull> done_;
  bool was_told_it_exists_ = false;
};

}  // namespace

void propose(Services& services, const RepoPtr& repo, const PullText& text, Done<Pull> done) {
  std::make_shared<Proposal>(services, repo, text, std::move(done))->look();
}

void mark_ready(Services& services, const RepoPtr& repo, const Json& pull, Done<> done) {
  if (!flag_at(pull, "draft") || !services.people.is_self(member(pull, "user"))) return done({});
  if (!services.api.is_gitea()) return set_draft(services.api, repo, pull, false, done);
  auto title = string_at(pull, "title");
  if (title.starts_with(draft_prefix)) title.erase(0, draft_prefix.size());
  services.api.write("PATCH", repo->at(path_of_pull(pull)), {{"title", title}}, discarding(done));
}

}  // namespace superagent::github
