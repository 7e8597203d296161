#include "writings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "attachments.hpp"
#include "concurrently.hpp"
#include "markdown.hpp"
#include "reviews.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

Time pushed_at(const Json& pull) {
  return time_at(member(member(pull, "head"), "repo"), "pushed_at");
}

std::string names_in(const Json& list, const char* key) {
  std::vector<std::string> names;
  for (const Json& one : list) names.push_back(string_at(one, key));
  return clip(join(names, ", "), 150);
}

std::string state_of(const Json& issue) {
  const Time merged_at = time_at(member(issue, "pull_request"), "merged_at");
  if (merged_at != Time{}) return "merged " + day_of(merged_at);
  if (string_at(issue, "state") == "open") return flag_at(issue, "draft") ? "draft" : "open";
  const auto reason = string_at(issue, "state_reason");
  return "closed " + day_of(time_at(issue, "closed_at")) + (reason.empty() ? "" : " as " + reason);
}

Writings in_threads(Services& services, const Repo& repo, const Json& reviews,
                    const Json& comments) {
  std::vector<Writings> threads;
  std::set<std::int64_t> pending;
  for (const Json& review : reviews) {
    if (lowercase(string_at(review, "state")) == "pending")
      pending.insert(integer_at(review, "id"));
    Writing one = writing_of(services, repo, note_of_review(review), review);
    one.verdict = verdict_of(review);
    if (is_submitted(review) && (!one.note.text.empty() || one.verdict != Verdict::none))
      threads.push_back({std::move(one)});
  }
  std::vector<const Json*> oldest_first;
  for (const Json& comment : comments) {
    if (!pending.contains(integer_at(comment, "pull_request_review_id")))
      oldest_first.push_back(&comment);
  }
  std::ranges::sort(oldest_first, {}, [](const Json* one) { return integer_at(*one, "id"); });
  std::map<std::string, std::size_t> places;
  for (const Json* comment : oldest_first) {
    Writing one =
        writing_of(services, repo, note_of_comment(*comment, ItemKind::review_comment), *comment);
    InlineComment& place = one.place.emplace(inline_comment_of(*comment));
    place.text.clear();
    // Gitea's threads are the comments on one line.
    const auto key = services.api.dialect().has_review_threads
                         ? place.reply_to
                         : fmt::format("{} {} {}", place.line, place.old_side, place.path);
    const auto [known, is_new] = places.emplace(key, threads.size());
    if (is_new) {
      threads.emplace_back();
    } else {
      place.is_reply = true;
      place.reply_to = threads[known->second].front().place->reply_to;
    }
    threads[known->second].push_back(std::move(one));
  }
  // A review's comments are begun before it is submitted, so on a tie its own text comes first.
  std::ranges::stable_sort(threads, {},
                           [](const Writings& thread) { return thread.front().note.created_at; });
  Writings all;
  for (Writings& thread : threads) std::ranges::move(thread, std::back_inserter(all));
  return all;
}

}  // namespace

Writing writing_of(Services& services, const Repo& repo, Note note, const Json& json) {
  Writing writing;
  writing.user = member(json, "user");
  writing.note = std::move(note);
  writing.note.role = services.people.role_of(repo, writing.user);
  if (writing.note.role == Role::self) writing.note.text = without_markers(writing.note.text);
  const auto association = string_at(json, "author_association");
  writing.is_member =
      association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR";
  writing.hidden = member(json, "minimized").is_object();
  writing.files = attachments_in(json, services.options.api_url);
  return writing;
}

void identify_authors(Services& services, const RepoPtr& repo,
                      const std::vector<Writing*>& writings, const Done<>& done) {
  std::map<std::string, std::vector<Writing*>> by_author;
  for (Writing* one : writings) {
    if (one->note.role == Role::unknown) by_author[one->note.author].push_back(one);
  }
  std::vector<Step> steps;
  for (const auto& author : by_author) {
    steps.emplace_back([&services, repo, theirs = author.second](const Done<>& known) {
      services.people.identify(repo, theirs.front()->user, then(known, [=](Role role) {
                                 for (Writing* one : theirs) one->note.role = role;
                                 known({});
                               }));
    });
  }
  run_concurrently(std::move(steps), done);
}

Request rendered(const Repo& repo, std::string_view list, std::int64_t number,
                 std::string_view rest) {
  Request request = repo.maybe_at(fmt::format("/{}/{}{}", list, number, rest));
  request.with_html = true;
  return request;
}

void read_issue(Services& services, const RepoPtr& repo, std::int64_t number,
                const Done<Json>& done) {
  services.api.get(rendered(*repo, "issues", number), then(done, [=, &services](Reply issue) {
                     const auto moved_to = number_after(issue.url, "/repositories/");
                     const auto holder = repository_of(services, issue.body);
                     const bool is_here = moved_to == 0 ? holder.empty() || holder == repo->name
                                                        : moved_to == repo->id;
                     done(is_here ? std::move(issue.body) : Json{});
                   }));
}

void read_relatives(Services& services, const RepoPtr& repo, const Json& issue,
                    const Done<Json>& done) {
  const auto relatives = std::make_shared<Json>(Json::array());
  std::vector<Step> steps;
  const auto read = [&](std::string_view path, const char* relation, auto get) {
    const Request request =
        repo->maybe_at(fmt::format("/issues/{}/{}", integer_at(issue, "number"), path));
    steps.emplace_back([=, &services](const Done<>& added) {
      (services.api.*get)(
          request, then(added, [=](const Reply& reply) {
            for (Json one : reply.body.is_object() ? Json::array({reply.body}) : reply.body) {
              one["relation"] = relation;
              relatives->push_back(std::move(one));
            }
            added({});
          }));
    });
  };
  if (!string_at(issue, "parent_issue_url").empty()) read("parent", "parent", &Api::get);
  if (integer_at(member(issue, "sub_issues_summary"), "total") > 0)
    read("sub_issues", "sub-issue", &Api::get_page);
  in_turn(std::move(steps), then(done, [=] { done(std::move(*relatives)); }));
}

void read_reviews(Services& services, const RepoPtr& repo, std::int64_t number,
                  const Done<Writings>& done) {
  services.api.get_all(rendered(*repo, "pulls", number, "/reviews"),
                       then(done, [=, &services](const Reply& reviews) {
                         if (reviews.body.empty()) return done(Writings{});
                         read_review_comments(
                             services.api, repo, rendered(*repo, "pulls", number, "/comments"),
                             reviews.body, then(done, [=, &services](const Json& comments) {
                               done(in_threads(services, *repo, reviews.body, comments));
                             }));
                       }));
}

std::string repository_of(const Services& services, const Json& issue) {
  const auto url = string_at(issue, "repository_url");
  const auto start = url.find("/repos/");
  const auto name = start == url.npos ? string_at(member(issue, "repository"), "full_name")
                                      : url.substr(start + 7);
  const RepoPtr repo = services.repositories.known(name);
  return repo ? repo->name : lowercase(name);
}

std::string facts_of(const Json& issue, const Json& pull, std::string_view repository) {
  std::string facts = fmt::format(
      "{} {}#{}, {}, opened {}", is_pull(issue) ? "pull request" : "issue", repository,
      integer_at(issue, "number"), state_of(issue), day_of(time_at(issue, "created_at")));
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty() && value != "0") facts += fmt::format("; {}: {}", name, value);
  };
  add("labels", names_in(member(issue, "labels"), "name"));
  add("assignees", names_in(member(issue, "assignees"), "login"));
  add("milestone", clip(string_at(member(issue, "milestone"), "title"), 60));
  add("comments", std::to_string(integer_at(issue, "comments")));
  add("sub-issues", std::to_string(integer_at(member(issue, "sub_issues_summary"), "total")));
  if (pull.is_object()) {
    const PullHead head = head_of(pull, 0);
    add("head", clip(head.branch, 60) + " at " + head.commit.substr(0, 12));
    add("base", clip(head.base_branch, 60));
    add("merge commit", head.merge_commit.substr(0, 12));
  }
  return facts;
}

// A push dates both the pull request and the repository pushed to; a commit's own date is its
// author's to choose.
Time moved_at(const Json& pull) {
  return pushed_at(pull) == Time{} ? updated_at(pull) : std::min(pushed_at(pull), updated_at(pull));
}

// Within the request's own second nothing tells which came first. But the request dates the pull
// request too, so that time alone shows only a later push.
bool may_have_moved(const Json& pull, Time asked_at) {
  return pushed_at(pull) == Time{} ? moved_at(pull) > asked_at : moved_at(pull) >= asked_at;
}

std::string day_of(Time time) { return format_time(time).substr(0, 10); }

}  // namespace superagent::github
