#include "brief.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "concurrently.hpp"
#include "items.hpp"
#include "last_edit.hpp"
#include "markdown.hpp"
#include "superagent/base/encoding.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t latest_comments = 30;
constexpr std::size_t searched_comments = 500;
constexpr std::size_t max_images = 4;
constexpr std::size_t max_image_bytes =
    3'750'000;  // 5 MB in base64, the least limit of a provider.

bool has_attachment_path(const Url& url) {
  return url.path.starts_with("/user-attachments/") || url.path.starts_with("/attachments/") ||
         url.path.starts_with("/storage/user/");
}

// A push dates both the pull request and the repository pushed to; a commit's own date is its
// author's to choose. Within the request's own second nothing tells which came first.
bool may_have_moved(const Json& pull, Time asked_at) {
  const Time pushed_at = time_at(member(member(pull, "head"), "repo"), "pushed_at");
  // The request dates the pull request too, so that time alone shows only a later push.
  if (pushed_at == Time{}) return updated_at(pull) > asked_at;
  return std::min(pushed_at, updated_at(pull)) >= asked_at;
}

class BriefReader : public std::enable_shared_from_this<BriefReader> {
 public:
  BriefReader(Services& services, RepoPtr repo, Trigger request)
      : services_{services}, repo_{std::move(repo)}, request_{std::move(request)} {}

  // The steps hold only `this`; the last callback keeps the reader alive.
  void read(const Done<Brief>& done) {
    const auto step = [this](auto method) -> Step { return std::bind_front(method, this); };
    in_turn({step(&BriefReader::read_issue), step(&BriefReader::read_comments),
             step(&BriefReader::read_pull), step(&BriefReader::read_roles),
             step(&BriefReader::read_images)},
            then(done, [self = shared_from_this(), done] { done(std::move(self->brief_)); }));
  }

 private:
  Request at(std::string_view list, std::string_view rest = {}) const {
    Request request =
        repo_->at(fmt::format("/{}/{}{}", list, number_after(request_.thread.key, "#"), rest));
    // Only the rendered text has addresses that open a private repository's images.
    request.with_html = true;
    return request;
  }

  void add(Note note, const Json& json) {
    if (brief_.notes.empty() || note.item == request_.item) {
      const auto html = string_at(json, "body_html");
      illustrated_.emplace(brief_.notes.size(), html.empty() ? note.text : html);
    }
    if (services_.people.is_self(member(json, "user"))) note.text = without_markers(note.text);
    brief_.notes.push_back(std::move(note));
    authors_.push_back(member(json, "user"));
  }

  void read_issue(const Done<>& done) {
    services_.api.get(
        at("issues"), then(done, [this, done](const Reply& issue) {
          // The other repository may be private.
          const auto moved_to = number_after(issue.url, "/repositories/");
          if (moved_to != 0 && moved_to != repo_->id) {
            return done(refuse(request_.thread.key + " was moved to another repository."));
          }
          brief_.title = string_at(issue.body, "title");
          is_pull_ = is_pull(issue.body);
          add(note_of_issue(issue.body), issue.body);
          read_last_edit(services_, repo_, issue.body, request_.at,
                         then(done, [this, done](Time edited_at) {
                           brief_.notes.front().changed_at = edited_at;
                           done({});
                         }));
        }));
  }

  void read_comments(const Done<>& done) {
    services_.api.get_tail(
        at("issues", "/comments"), latest_comments, then(done, [this, done](const Reply& comments) {
          for (const Json& one : comments.body) add(note_of_comment(one), one);
          find_answer(comments.body);
          const bool hides_some = comments.body.size() == latest_comments &&
                                  time_at(comments.body.front(), "created_at") > request_.at;
          if (!hides_some || request_.key.empty() || !brief_.answer.empty()) return done({});
          services_.api.get_tail(at("issues", "/comments"), searched_comments,
                                 then(done, [this, done](const Reply& more) {
                                   find_answer(more.body);
                                   done({});
                                 }));
        }));
  }

  void find_answer(const Json& comments) {
    const auto answer = std::ranges::find_if(comments, [this](const Json& comment) {
      return services_.people.is_self(member(comment, "user")) &&
             answers(string_at(comment, "body"), request_.key);
    });
    if (answer != comments.end()) brief_.answer = string_at(*answer, "html_url");
  }

  void read_pull(const Done<>& done) {
    if (!is_pull_) return done({});
    services_.api.get(at("pulls"), then(done, [this, done](const Reply& pull) {
                        brief_.pull = head_of(pull.body, repo_->id);
                        // New commits change what the opening text offers as much as an edit does.
                        if (brief_.pull->from_fork && may_have_moved(pull.body, request_.at)) {
                          Note& opening = brief_.notes.front();
                          opening.version = digest(opening.version + brief_.pull->commit);
                          opening.changed_at = std::max(
                              {opening.changed_at, updated_at(pull.body), request_.at + 1ms});
                        }
                        done({});
                      }));
  }

  void read_roles(const Done<>& done) {
    std::vector<Step> steps;
    for (std::size_t i = 0; i < authors_.size(); ++i) {
      steps.emplace_back([this, i](const Done<>& known) {
        services_.people.identify(repo_, authors_[i], then(known, [this, i, known](Role role) {
                                    brief_.notes[i].role = role;
                                    known({});
                                  }));
      });
    }
    run_concurrently(std::move(steps), done);
  }

  void read_images(const Done<>& done) {
    std::vector<std::string> texts;
    const bool in_notes = std::ranges::count(brief_.notes, request_.item, &Note::item) > 0;
    if (!in_notes && request_.role == Role::allowed) texts.push_back(request_.text);
    // The request's own images come first.
    for (auto entry = illustrated_.rbegin(); entry != illustrated_.rend(); ++entry) {
      if (brief_.notes[entry->first].role == Role::allowed) texts.push_back(entry->second);
    }
    std::vector<std::string> urls;
    std::vector<Step> steps;
    for (const auto& text : texts) {
      for (const auto& link : image_urls(text)) {
        const auto url = resolve_url(services_.options.api_url, link);
        if (urls.size() == max_images || std::ranges::count(urls, url) > 0) continue;
        if (!is_attachment(url, services_.options.api_url)) continue;
        urls.push_back(url);
        steps.emplace_back(std::bind_front(&BriefReader::read_image, this, url));
      }
    }
    in_turn(std::move(steps), done);
  }

  void read_image(const std::string& url, const Done<>& done) {
    const auto bytes = std::make_shared<std::string>();
    // With the token, another path could show a file of a repository that its author may not read.
    services_.api.download({.scope = has_attachment_path(parse_url(url)) ? repo_->name : "",
                            .url = url,
                            .max_bytes = max_image_bytes,
                            .timeout = 15s,
                            .take =
                                [bytes](std::string_view piece) {
                                  if (bytes->size() <= max_image_bytes) bytes->append(piece);
                                }},
                           [this, bytes, done](const Result<>& read) {
                             auto type = image_type_of(*bytes);
                             if (read && !type.empty() && bytes->size() <= max_image_bytes) {
                               brief_.images.push_back({std::move(type), base64(*bytes)});
                             }
                             done({});
                           });
  }

  Services& services_;
  RepoPtr repo_;
  Trigger request_;
  Brief brief_;
  bool is_pull_ = false;
  std::vector<Json> authors_;                       // Of each note.
  std::map<std::size_t, std::string> illustrated_;  // By note: the texts whose images count.
};

}  // namespace

bool is_attachment(const std::string& url, const std::string& api_url) {
  if (same_origin(url, api_url)) return true;
  const Url parts = parse_url(url);
  if (parts.scheme != "https" || web_host(api_url) != "github.com") return false;
  return parts.host == "user-images.githubusercontent.com" ||
         parts.host == "private-user-images.githubusercontent.com" ||
         (parts.host == "github.com" && has_attachment_path(parts));
}

void read_brief(Services& services, const RepoPtr& repo, const Trigger& request, Done<Brief> done) {
  std::make_shared<BriefReader>(services, repo, request)->read(done);
}

}  // namespace superagent::github
