#include "failures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "log_excerpt.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_failures = 3;

class FailureReader : public std::enable_shared_from_this<FailureReader> {
 public:
  FailureReader(Api& api, RepoPtr repo) : api_{api}, repo_{std::move(repo)} {}

  // The steps hold only `this`; the last callback keeps the reader alive.
  void read(std::vector<Check> red, std::size_t max_bytes, const Done<Failures>& done) {
    // The jobs of a matrix mostly fail alike, and the first to fail is the likeliest cause.
    std::ranges::stable_sort(red, {}, &Check::ended_at);
    red.resize(std::min(red.size(), max_failures));
    std::vector<Step> steps;
    for (const Check& check : red) {
      steps.emplace_back(
          std::bind_front(&FailureReader::read_one, this, check, max_bytes / red.size()));
    }
    in_turn(std::move(steps), then(done, [self = shared_from_this(), count = red.size(), done] {
              self->failures_.never_started = count > 0 && self->never_started_ == count;
              done(std::move(self->failures_));
            }));
  }

 private:
  void add(std::string_view text, std::size_t max_bytes) {
    if (text.empty()) return;
    const auto lines = clip(trim(text), max_bytes) + "\n";
    room_ -= std::min(room_, lines.size());
    failures_.text += lines;
  }

  void read_one(const Check& check, std::size_t max_bytes, const Done<>& done) {
    room_ = max_bytes;
    failures_.text += fmt::format("\n## {}\n{}\n", check.name, check.url);
    add(check.summary, room_ / 2);
    if (check.run_id == 0 && check.workflow_run != 0) return read_job_of(check.workflow_run, done);
    if (!check.has_annotations) return check.of_actions ? read_log(check.run_id, done) : done({});
    api_.get_page(optional(fmt::format("/check-runs/{}/annotations", check.run_id)),
                  then(done, [=, this](const Reply& annotations) {
                    const auto lines = lines_of_annotations(annotations.body);
                    add(lines, check.of_actions ? room_ / 3 : room_);
                    const bool started = !lines.starts_with("The job was not started because");
                    never_started_ += started ? 0 : 1;
                    check.of_actions&& started ? read_log(check.run_id, done) : done({});
                  }));
  }

  // A token that may not read check runs may still read a workflow's jobs.
  void read_job_of(std::int64_t run, const Done<>& done) {
    Request request = optional(fmt::format("/actions/runs/{}/jobs", run));
    request.list_key = "jobs";
    api_.get_all(request, then(done, [=, this](const Reply& reply) {
                   for (const Check& job : checks_of_check_runs(reply.body)) {
                     if (job.state == Check::State::red) return read_log(job.run_id, done);
                   }
                   done({});
                 }));
  }

  void read_log(std::int64_t job, const Done<>& done) {
    const Request log = repo_->at(fmt::format("/actions/jobs/{}/logs", job));
    const auto excerpt = std::make_shared<LogExcerpt>(room_);
    api_.download({.scope = log.scope,
                   .url = log.url,
                   .max_bytes = std::size_t{1} << 30,
                   .timeout = 3min,
                   .take = [excerpt](std::string_view piece) { excerpt->add(piece); }},
                  [=, this](const Result<>& read) {
                    failures_.text += excerpt->finish();
                    if (!read) {
                      failures_.unread = read.error();
                      failures_.text += "The log could not be read: " + read.error().cause + "\n";
                    }
                    done({});
                  });
  }

  Request optional(const std::string& path) const {
    Request request = repo_->maybe_at(path);
    request.tolerate.push_back(403);
    return request;
  }

  Api& api_;
  RepoPtr repo_;
  Failures failures_;
  std::size_t room_ = 0;  // Left for the check at hand.
  std::size_t never_started_ = 0;
};

}  // namespace

std::string lines_of_annotations(const Json& annotations) {
  std::string failures;
  std::string rest;
  for (const Json& annotation : annotations) {
    const auto path = string_at(annotation, "path");
    // The runner files what concerns no line under this path.
    const auto place =
        path == ".github" ? "" : fmt::format("{}:{}: ", path, integer_at(annotation, "start_line"));
    (string_at(annotation, "annotation_level") == "failure" ? failures : rest) +=
        fmt::format("{}{}\n", place, trim(string_at(annotation, "message")));
  }
  return failures.empty() ? rest : failures;
}

void read_failures(Api& api, const RepoPtr& repo, std::vector<Check> red, std::size_t max_bytes,
                   Done<Failures> done) {
  std::make_shared<FailureReader>(api, repo)->read(std::move(red), max_bytes, done);
}

void describe_red_checks(Api& api, const RepoPtr& repo, const std::string& commit,
                         std::size_t max_bytes, Done<std::string> done) {
  read_checks(api, repo, commit, {}, then(done, [=, &api](const Checks& checks) {
                auto red = checks.in_state(Check::State::red);
                if (red.empty()) return done("");
                std::string names;
                for (const Check& check : red) names += fmt::format("- {}\n", check.name);
                const auto list = fmt::format("Red checks on {}:\n{}", head(commit, 12),
                                              clip(names, max_bytes / 4));
                read_failures(api, repo, std::move(red), max_bytes - max_bytes / 4,
                              then(done, [=](const Failures& why) { done(list + why.text); }));
              }));
}

}  // namespace superagent::github
