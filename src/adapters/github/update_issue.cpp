// Changes one issue or pull request, a write at a time, and says how it stands afterwards.
#include <fmt/core.h>

#include <algorithm>

#include "items.hpp"
#include "superagent/base/text.hpp"
#include "tracker.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// Events are dated to the second, by a clock that is known no better.
constexpr Duration clock_tolerance = 2s;

// The entry of one of the issue's lists that has this name, or null.
const Json* entry_named(const Json& list, const char* key, const std::string& name) {
  for (const Json& entry : list) {
    if (equal_ignoring_case(string_at(entry, key), name)) return &entry;
  }
  return nullptr;
}

class Update : public std::enable_shared_from_this<Update> {
 public:
  Update(Services& services, RepoPtr repo, IssueChange change, Done<Acted> done)
      : services_{services},
        api_{services.api},
        repo_{std::move(repo)},
        change_{std::move(change)},
        done_{std::move(done)} {}

  void look() { api_.get(repo_->maybe_at(path()), next(&Update::on_issue)); }

 private:
  std::string path(const std::string& below = {}) const {
    return fmt::format("/issues/{}{}", change_.number, below);
  }

  Done<Reply> next(void (Update::*step)(const Reply&)) {
    return then(done_, std::bind_front(step, shared_from_this()));
  }

  // One that was transferred answers from its new home.
  bool is_here(const Reply& issue) const {
    return issue.ok() && lowercase(string_at(issue.body, "html_url"))
                             .contains(lowercase("/" + repo_->current_name + "/"));
  }

  void on_issue(const Reply& reply) {
    if (!is_here(reply)) return done_(Acted{Acted::Outcome::missing});
    issue_ = reply.body;
    const bool is_ours = is_pull(issue_) && services_.people.is_self(member(issue_, "user"));
    if (!is_ours && (!change_.base.empty() || (change_.state && is_pull(issue_)))) {
      return done_(refuse("you may close, reopen or retarget only a pull request of your own."));
    }
    if (is_pull(issue_) && !change_.may_be_pull) return done_(Acted{Acted::Outcome::is_pull});
    if (change_.duplicate_of == 0) return read_history();
    api_.get(repo_->maybe_at(fmt::format("/issues/{}", change_.duplicate_of)),
             next(&Update::on_original));
  }

  void on_original(const Reply& original) {
    if (!is_here(original))
      return done_(refuse(fmt::format("there is no #{} there.", change_.duplicate_of)));
    original_id_ = integer_at(original.body, "id");
    read_history();
  }

  void read_history() {
    if (!change_.tried_since) return write();
    if (api_.dialect().has_issue_events)
      return api_.get_all(repo_->at(path("/events")), next(&Update::on_history));
    api_.get(repo_->at(path("/timeline")), next(&Update::on_history));
  }

  // An event since the first try is either that try's own, or a person's later word.
  void on_history(const Reply& events) {
    const Time since = api_.now() - (system_now() - *change_.tried_since) - clock_tolerance;
    for (const Json& event : events.body) {
      if (time_at(event, "created_at") < since) continue;
      const auto drop = [&](std::vector<std::string>& names, const char* subject, const char* key) {
        std::erase_if(names, [&](const std::string& name) {
          return equal_ignoring_case(name, string_at(member(event, subject), key));
        });
      };
      drop(change_.labels, "label", "name");
      drop(change_.remove_labels, "label", "name");
      drop(change_.assign, "assignee", "login");
      drop(change_.unassign, "assignee", "login");
      const auto kind = string_at(event, api_.dialect().event_kind_key);
      if (kind.starts_with("close") || kind.starts_with("reopen")) change_.state.reset();
      if (kind == "base_ref_changed" || kind == "change_target_branch") change_.base.clear();
    }
    write();
  }

  void add_write(const char* verb, const Request& request, const Json& body) {
    steps_.emplace_back(
        [=, &api = api_](const Done<>& done) { api.write(verb, request, body, discarding(done)); });
  }

  void add_labels() {
    const Json& labels = member(issue_, "labels");
    auto fresh = change_.labels;
    std::erase_if(fresh,
                  [&](const std::string& name) { return entry_named(labels, "name", name); });
    if (!fresh.empty()) add_write("POST", repo_->at(path("/labels")), {{"labels", fresh}});
    for (const std::string& name : change_.remove_labels) {
      const Json* label = entry_named(labels, "name", name);
      if (!label) continue;
      const auto part = api_.dialect().names_labels ? url_encoded(string_at(*label, "name"))
                                                    : std::to_string(integer_at(*label, "id"));
      add_write("DELETE", repo_->maybe_at(path("/labels/" + part)), Json::object());
    }
  }

  void add_assignees() {
    if (change_.assign.empty() && change_.unassign.empty()) return;
    const Request request = repo_->at(path(api_.dialect().assign_path));
    if (std::string_view{api_.dialect().assign_verb} == "POST") {
      if (!change_.assign.empty()) add_write("POST", request, {{"assignees", change_.assign}});
      if (!change_.unassign.empty())
        add_write("DELETE", request, {{"assignees", change_.unassign}});
      return;
    }
    // The whole list is replaced.
    auto logins = change_.assign;
    for (const Json& person : member(issue_, "assignees")) {
      const auto is_them = std::bind_front(equal_ignoring_case, login_of(person));
      if (std::ranges::none_of(change_.unassign, is_them) && std::ranges::none_of(logins, is_them))
        logins.push_back(login_of(person));
    }
    add_write(api_.dialect().assign_verb, request, {{"assignees", logins}});
  }

  void add_comment() {
    // Every server shows these words, and not all know the reason `duplicate`.
    const auto original =
        change_.duplicate_of == 0 ? "" : fmt::format("Duplicate of #{}\n\n", change_.duplicate_of);
    const Post post{change_.marker, std::string{trim(original + change_.comment)}};
    if (post.text.empty()) return;
    steps_.emplace_back([post, channel = channel_.get(),
                         thread = repo_->thread(change_.number, "", "")](const Done<>& done) {
      channel->find(thread, post, then(done, [=](const std::optional<std::string>& item) {
                      item ? done({}) : channel->post(thread, post, discarding(done));
                    }));
    });
  }

  void add_state() {
    const Request pull = repo_->at(fmt::format("/pulls/{}", change_.number));
    if (!change_.base.empty()) add_write("PATCH", pull, {{"base", change_.base}});
    if (!change_.state || name_of(*change_.state) == string_at(issue_, "state")) return;
    Json body{{"state", name_of(*change_.state)}};
    if (is_pull(issue_)) return add_write("PATCH", pull, body);
    if (!change_.reason.empty()) body["state_reason"] = change_.reason;
    if (original_id_ != 0) body["duplicate_issue_id"] = original_id_;
    add_write("PATCH", repo_->at(path()), body);
  }

  void write() {
    add_labels();
    add_assignees();
    add_comment();
    add_state();
    in_turn(std::move(steps_), [self = shared_from_this()](const Result<>& written) {
      if (!written && written.error().kind != ErrorKind::permanent)
        return self->give_up(written.error());
      if (!written) self->refusal_ = written.error().cause;
      self->api_.get(self->repo_->at(self->path()), [self](const Result<Reply>& after) {
        after ? self->conclude(after->body) : self->give_up(after.error());
      });
    });
  }

  // Some of the writes may have been made.
  void give_up(Error error) const {
    if (error.kind == ErrorKind::transient) error.kind = ErrorKind::uncertain;
    done_(std::unexpected{std::move(error)});
  }

  void conclude(const Json& issue) {
    // GitHub drops these without a word.
    std::erase_if(change_.assign, [&](const std::string& login) {
      return entry_named(member(issue, "assignees"), "login", login);
    });
    if (refusal_.empty() && !change_.assign.empty())
      refusal_ = join(change_.assign, ", ") + " cannot be assigned there.";
    const auto text = fmt::format("#{} is now {}. {} {}", change_.number, string_at(issue, "state"),
                                  names_in(issue, "labels", "name", "Labels"),
                                  names_in(issue, "assignees", "login", "Assignees"));
    if (!refusal_.empty()) return done_(refuse(refusal_, text));
    done_(Acted{.number = change_.number,
                .is_closed = string_at(issue, "state") == "closed",
                .text = text});
  }

  Services& services_;
  Api& api_;
  std::unique_ptr<Channel> channel_ = make_channel(services_);
  RepoPtr repo_;
  IssueChange change_;
  Done<Acted> done_;
  Json issue_;
  std::int64_t original_id_ = 0;
  std::vector<Step> steps_;
  std::string refusal_;
};

}  // namespace

void update_issue(Services& services, const RepoPtr& repo, const IssueChange& change,
                  Done<Acted> done) {
  std::make_shared<Update>(services, repo, change, std::move(done))->look();
}

}  // namespace superagent::github
