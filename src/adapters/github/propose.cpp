// Opens a branch's pull request, or brings it up to date and keeps what people have edited.

#include <fmt/core.h>

#include "checks.hpp"
#include "description.hpp"
#include "items.hpp"
#include "manual_edits.hpp"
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
constexpr std::size_t max_shown_bytes = 8000;

void set_draft(Api& api, const RepoPtr& repo, const Json& pull, bool draft, const Done<>& done) {
  api.graphql(repo->name,
              fmt::format("mutation($id: ID!) {{ {}(input: {{pullRequestId: $id}}) "
                          "{{ pullRequest {{ isDraft }} }} }}",
                          draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview"),
              {{"id", string_at(pull, "node_id")}}, done);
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

  std::string name() const {
    return Title::parse(api_, publishable(first_words(text_.title, max_title))).name;
  }

  std::string prefix(bool draft) const {
    return std::string{draft ? api_.dialect().draft_prefix : ""};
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
      if (is_from_branch(pull) && time_at(pull, "created_at") >= since) return on_closed(pull);
    }
    on_none();
  }

  // What was pushed after a merge needs a new pull request. A rejection stands.
  void on_closed(const Json& pull) {
    const PullHead head = head_of(pull, repo_->id);
    if (head.merge_commit.empty()) return done_(result_of(pull));
    read_tip(api_, repo_, text_.branch,
             then(done_, [self = shared_from_this(), pull, head](const std::string& tip) {
               if (!tip.empty() && tip != head.commit) return self->on_none();
               self->done_(self->result_of(pull));
             }));
  }

  void on_none() {
    if (!was_told_it_exists_) return create();
    done_(fail(ErrorKind::transient,
               "GitHub has a pull request from " + text_.branch + ", but does not list it yet."));
  }

  void create() {
    Json body{{"title", prefix(text_.draft) + name()},
              {"body", describe(text_.body, text_.footer)}};
    body["head"] = text_.branch;
    body["base"] = text_.base_branch.empty() ? repo_->default_branch : text_.base_branch;
    if (text_.draft) body["draft"] = true;
    Request request = repo_->at("/pulls");
    request.tolerate = {409, 422};
    api_.write("POST", request, body, next(&Proposal::on_created));
  }

  void on_created(const Reply& reply) {
    if (reply.ok()) return finish(reply.body, result_of(reply.body));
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
    // A title or draft state that someone else has set is left as it is.
    if (!services_.people.is_self(member(pull, "user"))) return done_(result_of(pull));
    read_manual_edits(services_, repo_, pull,
                      then(done_, std::bind_front(&Proposal::revise, shared_from_this(), pull)));
  }

  void revise(const Json& pull, const ManualEdits& manual) {
    const bool was_draft = flag_at(pull, "draft");
    const bool draft = manual.draft ? was_draft : text_.draft;
    Title title = Title::parse(api_, string_at(pull, "title"));
    if (!manual.title) title.name = name();
    if (draft != was_draft) title.prefix = prefix(draft);
    const auto description = describe_again(string_at(pull, "body"), text_.body, text_.footer);
    if (manual.assignees) text_.assignee.clear();

    // Only what differs, since a person may be changing the rest just now.
    Json changes = Json::object();
    if (title.prefix + title.name != string_at(pull, "title")) {
      changes["title"] = title.prefix + title.name;
    }
    if (description.body != as_stored(string_at(pull, "body"))) changes["body"] = description.body;

    const auto result = std::make_shared<Pull>(result_of(pull));
    result->draft = draft;
    result->edits = edits(title, draft, description);
    const auto reword = [=, this](const Done<>& done) {
      if (changes.empty()) return done({});
      api_.write("PATCH", repo_->at(path_of_pull(pull)), changes, discarding(done));
    };
    const auto redraft = [=, this](const Done<>& done) {
      if (api_.dialect().marks_drafts_in_title() || draft == was_draft) return done({});
      set_draft(api_, repo_, pull, draft, [=](const Result<>& set) {
        if (set || set.error().kind != ErrorKind::permanent) return done(set);
        log::warning("github: {}", set.error().message());  // Some plans have no drafts.
        result->draft = was_draft;
        done({});
      });
    };
    in_turn({reword, redraft}, then(done_, [self = shared_from_this(), pull, result] {
              self->finish(pull, *result);
            }));
  }

  std::string edits(const Title& title, bool draft, const Description& description) const {
    std::vector<std::string> lines;
    if (title.name != name())
      lines.push_back("Someone changed the title, so it stays: " + title.name);
    if (draft != text_.draft) {
      lines.emplace_back(draft ? "Someone made it a draft, so it stays one."
                               : "Someone marked it ready for review, so it stays that.");
    }
    if (description.has_edits) {
      lines.emplace_back(
          description.kept_words
              ? "Its text is not known to be yours alone, so it stays and your `body` was not "
                "used. Say what is new in your `report`. It reads:"
              : "Someone changed the text around your `body`, and that stays. It reads:");
      lines.push_back(head_and_tail(without_markers(description.body), max_shown_bytes));
    }
    return join(lines, "\n");
  }

  void finish(const Json& pull, const Pull& result) {
    if (result.number == 0) {
      return done_(fail(ErrorKind::uncertain, "GitHub's answer names no pull request."));
    }
    if (text_.assignee.empty() || !member(pull, "assignees").empty()) return done_(result);
    const auto path = fmt::format("/issues/{}{}", result.number, api_.dialect().assign_path);
    api_.write(api_.dialect().assign_verb, repo_->at(path),
               {{"assignees", Json::array({text_.assignee})}},
               [done = done_, result](const Result<Reply>&) { done(result); });
  }

  Pull result_of(const Json& pull) const {
    const auto number = static_cast<int>(integer_at(pull, "number"));
    const bool is_ours = services_.people.is_self(member(pull, "user"));
    return {number,
            repo_->thread(number, is_ours ? text_.title : string_at(pull, "title"),
                          string_at(pull, "html_url")),
            flag_at(pull, "draft")};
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
  read_manual_edits(
      services, repo, pull, then(done, [=, &api = services.api](const ManualEdits& manual) {
        if (manual.draft) return done({});
        if (!api.dialect().marks_drafts_in_title()) return set_draft(api, repo, pull, false, done);
        api.write("PATCH", repo->at(path_of_pull(pull)),
                  {{"title", Title::parse(api, string_at(pull, "title")).name}}, discarding(done));
      }));
}

}  // namespace superagent::github
