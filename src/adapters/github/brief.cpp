#include "brief.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "attachments.hpp"
#include "changes.hpp"
#include "failures.hpp"
#include "last_edit.hpp"
#include "markdown.hpp"
#include "pulls.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/attachments.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t latest_comments = 30;
// Among these, and the first page, allowed people's earlier words are looked for.
constexpr std::size_t searched_comments = 500;
constexpr std::size_t max_earlier_comments = 50;
constexpr std::size_t max_earlier_authors = 50;  // Each costs a lookup.
constexpr std::size_t max_review_notes = 200;
constexpr std::size_t check_bytes = 8000;
constexpr std::size_t diff_bytes = 8000;
constexpr std::size_t max_files = 6;
constexpr std::size_t file_bytes = 20'000;

class BriefReader : public std::enable_shared_from_this<BriefReader> {
 public:
  BriefReader(Services& services, RepoPtr repo, Trigger request)
      : services_{services},
        repo_{std::move(repo)},
        request_{std::move(request)},
        number_{number_after(request_.thread.key, "#")} {}

  // The steps hold only `this`; the last callback keeps the reader alive.
  void read(const Done<Brief>& done) {
    const auto step = [this](auto method) -> Step { return std::bind_front(method, this); };
    in_turn({step(&BriefReader::read_opening), step(&BriefReader::read_comments),
             step(&BriefReader::read_changes), step(&BriefReader::read_pull),
             step(&BriefReader::read_pull_reviews), step(&BriefReader::read_red_checks),
             step(&BriefReader::read_family), step(&BriefReader::read_fixes),
             step(&BriefReader::read_roles), step(&BriefReader::read_files)},
            then(done, [self = shared_from_this(), done] { done(self->finish()); }));
  }

 private:
  void read_opening(const Done<>& done) {
    read_issue(services_, repo_, number_, then(done, [this, done](Json issue) {
                 if (!issue.is_object()) {
                   return done(refuse(request_.thread.key +
                                      " is gone, or was moved to another repository."));
                 }
                 issue_ = std::move(issue);
                 opening_ = writing_of(services_, *repo_, note_of_issue(issue_), issue_);
                 brief_.title = string_at(issue_, "title");
                 brief_.facts = facts_of(issue_);
                 read_last_edit(services_, repo_, issue_, request_.at,
                                then(done, [this, done](Time edited_at) {
                                  opening_.note.changed_at = edited_at;
                                  done({});
                                }));
               }));
  }

  void add_comments(const Json& comments) {
    for (const Json& json : comments) {
      if (!seen_.insert(integer_at(json, "id")).second) continue;
      const Note note = note_of_comment(json);
      if (services_.people.is_self(member(json, "user")) && brief_.answer.empty() &&
          !request_.key.empty() && answers(note.text, request_.key)) {
        brief_.answer = string_at(json, "html_url");
      }
      Writing writing = writing_of(services_, *repo_, note, json);
      if (!writing.hidden || note.item == request_.item) comments_.push_back(std::move(writing));
    }
  }

  void read_comments(const Done<>& done) {
    const Request list = rendered(*repo_, "issues", number_, "/comments");
    const auto add = [this](const Done<>& added) {
      return then(added, [this, added](const Reply& reply) {
        add_comments(reply.body);
        added({});
      });
    };
    const Done<> read_tail =
        then(done, [=, this] { services_.api.get_tail(list, searched_comments, add(done)); });
    if (std::cmp_less_equal(integer_at(issue_, "comments"), searched_comments))
      return read_tail({});
    services_.api.get_page(list, add(read_tail));
  }

  // The request deserves an answer without these, and `view` can try again.
  static Done<> optional(const Done<>& done) {
    return [done](const Result<>&) { done({}); };
  }

  // Before the head is read, so that a push which got into the diff is noticed there.
  void read_changes(const Done<>& done) {
    if (!is_pull(issue_) || request_.standing != Standing::explicit_) return done({});
    describe_changes(services_.api, repo_, number_, diff_bytes,
                     then(optional(done), [this, done](std::string text) {
                       changes_ = std::move(text);
                       done({});
                     }));
  }

  void read_pull(const Done<>& done) {
    if (!is_pull(issue_)) return done({});
    services_.api.get(
        repo_->at("/pulls/" + std::to_string(number_)), then(done, [this, done](const Reply& pull) {
          brief_.pull = head_of(pull.body, repo_->id);
          brief_.facts = facts_of(issue_, pull.body);
          // New commits change what the opening text offers as much as an edit does.
          if (brief_.pull->from_fork && may_have_moved(pull.body, request_.at)) {
            Note& opening = opening_.note;
            opening.version = digest(opening.version + brief_.pull->commit);
            opening.changed_at =
                std::max({opening.changed_at, updated_at(pull.body), request_.at + 1ms});
            changes_.clear();
          }
          done({});
        }));
  }

  void read_pull_reviews(const Done<>& done) {
    if (!brief_.pull || !(request_.standing || request_.item.starts_with("review")))
      return done({});
    read_reviews(services_, repo_, number_, then(optional(done), [this, done](Writings reviews) {
                   const Writing* asking = find_request(reviews);
                   const auto thread = asking && asking->place ? asking->place->reply_to : "";
                   for (std::size_t at = 0; at < reviews.size(); ++at) {
                     if (reviews.size() - at <= max_review_notes ||
                         (reviews[at].place && reviews[at].place->reply_to == thread)) {
                       reviews_.push_back(std::move(reviews[at]));
                     }
                   }
                   done({});
                 }));
  }

  void read_red_checks(const Done<>& done) {
    if (!brief_.pull || !brief_.pull->open || request_.standing != Standing::explicit_)
      return done({});
    describe_red_checks(services_.api, repo_, brief_.pull->commit, check_bytes,
                        then(optional(done), [this, done](std::string text) {
                          brief_.red_checks = std::move(text);
                          done({});
                        }));
  }

  void read_family(const Done<>& done) {
    if (request_.standing != Standing::explicit_) return done({});
    read_relatives(
        services_, repo_, issue_, then(optional(done), [this, done](const Json& issues) {
          for (const Json& one : issues)
            brief_.relatives.push_back({string_at(one, "relation"), string_at(one, "html_url")});
          done({});
        }));
  }

  void read_fixes(const Done<>& done) {
    // An issue that has just been opened has none.
    if (brief_.pull || !request_.standing || request_.kind == TriggerKind::issue_opened)
      return done({});
    find_fixes(services_.api, repo_, number_,
               then(optional(done), [this, done](const std::vector<Fix>& fixes) {
                 for (const Fix& fix : fixes) {
                   brief_.facts += fmt::format("; the {} pull request #{} says that it fixes this",
                                               fix.merged_at ? "merged" : "open", fix.number);
                 }
                 done({});
               }));
  }

  std::size_t count_earlier() const {
    return comments_.size() - std::min(comments_.size(), latest_comments);
  }

  void read_roles(const Done<>& done) {
    std::vector<Writing*> wanted{&opening_};
    for (Writing& one : reviews_) wanted.push_back(&one);
    std::vector<Writing*> earlier;
    for (std::size_t at = 0; at < comments_.size(); ++at)
      (at < count_earlier() ? earlier : wanted).push_back(&comments_[at]);
    std::set<std::string> authors;
    for (const Writing* one : wanted) authors.insert(one->note.author);
    const std::size_t most = authors.size() + max_earlier_authors;
    std::ranges::stable_partition(earlier, &Writing::is_member);
    for (Writing* one : earlier) {
      if (one->note.role == Role::unknown && authors.size() < most)
        authors.insert(one->note.author);
      if (authors.contains(one->note.author)) wanted.push_back(one);
    }
    identify_authors(services_, repo_, wanted, then(done, [this, done] {
                       choose_comments();
                       done({});
                     }));
  }

  void choose_comments() {
    Writings chosen;
    std::size_t room = max_earlier_comments;
    for (std::size_t at = comments_.size(); at-- > 0;) {
      const bool is_earlier = at < count_earlier();
      if (is_earlier && (comments_[at].note.role != Role::allowed || room == 0)) continue;
      room -= is_earlier ? 1 : 0;
      chosen.push_back(std::move(comments_[at]));
    }
    std::ranges::reverse(chosen);
    comments_ = std::move(chosen);
    const auto total = std::max(integer_at(issue_, "comments"), std::ssize(seen_));
    brief_.left_out = static_cast<int>(total - std::ssize(comments_));
  }

  const Writing* find_request(const Writings& writings) const {
    const auto found = std::ranges::find_if(
        writings, [this](const Writing& one) { return one.note.item == request_.item; });
    return found == writings.end() ? nullptr : &*found;
  }

  // A review's trigger goes by one of its comments, so its other parts are known by their time.
  bool is_of_request(const Writing& writing) const {
    const Note& note = writing.note;
    return note.item == request_.item ||
           (request_.kind == TriggerKind::review && note.item.starts_with("review") &&
            note.author == request_.sender &&
            (note.changed_at >= request_.at || (!writing.place && note.text == request_.text)));
  }

  // The request's own first, then the opening text's, then allowed people's latest.
  void read_files(const Done<>& done) {
    std::vector<const Writing*> writings{&opening_};
    for (const Writings* list : {&comments_, &reviews_}) {
      for (const Writing& one : *list | std::views::reverse) writings.push_back(&one);
    }
    std::ranges::stable_partition(writings, [this](auto* one) { return is_of_request(*one); });
    std::set<std::string> urls;
    std::vector<Step> steps;
    for (const Writing* writing : writings) {
      remember_attachments(services_, *repo_, number_, *writing);
      const bool counts = writing->note.role == Role::allowed || writing == &opening_;
      if (!counts || !(request_.standing || is_of_request(*writing))) continue;
      for (const AttachmentLink& link : writing->files) {
        if (urls.size() < max_files && urls.insert(link.url).second)
          steps.emplace_back(std::bind_front(&BriefReader::read_file, this, writing, link));
      }
    }
    in_turn(std::move(steps), done);
  }

  void read_file(const Writing* writing, const AttachmentLink& link, const Done<>& done) {
    download_attachment(
        services_, *repo_, link, writing->note.role, [=, this](const Result<FilePtr>& file) {
          AttachedFile attached{link.url, writing->note};
          const auto text = file ? text_of_attachment(**file, file_bytes) : std::nullopt;
          if (file && !text) {
            attach(brief_, attached, is_of_request(*writing), (*file)->read(0, max_image_bytes + 1),
                   0);
          } else {
            attached.note.text = file ? *text : "(Not read: " + why_unread(file.error()) + ")";
            brief_.attachments.push_back(std::move(attached));
          }
          done({});
        });
  }

  Brief finish() {
    // Anyone can have written a commit, so it has no role.
    if (!changes_.empty()) {
      brief_.attachments.push_back(
          {string_at(issue_, "html_url") + "/files",
           {.author = opening_.note.author, .role = Role::unknown, .text = std::move(changes_)}});
    }
    brief_.notes.push_back(std::move(opening_.note));
    for (Writing& one : comments_) brief_.notes.push_back(std::move(one.note));
    for (Writing& one : reviews_)
      brief_.reviews.push_back({std::move(one.note), one.verdict, std::move(one.place)});
    return std::move(brief_);
  }

  Services& services_;
  RepoPtr repo_;
  Trigger request_;
  std::int64_t number_;
  Brief brief_;
  Json issue_;
  std::string changes_;
  Writing opening_;
  Writings comments_;
  Writings reviews_;
  std::set<std::int64_t> seen_;  // Comments' ids.
};

}  // namespace

void read_brief(Services& services, const RepoPtr& repo, const Trigger& request, Done<Brief> done) {
  std::make_shared<BriefReader>(services, repo, request)->read(done);
}

}  // namespace superagent::github
