// Viewing CI: a commit's checks, a workflow's run, and a job's whole log.
#include <fmt/core.h>

#include <algorithm>

#include "failures.hpp"
#include "log_excerpt.hpp"
#include "pages.hpp"
#include "responses.hpp"
#include "services.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_log_bytes = std::size_t{500} << 20;
constexpr std::size_t failure_bytes = 9000;
constexpr std::int64_t bytes_after_error = 400;

const char* word_for(Check::State state) {
  switch (state) {
    case Check::State::pending:
      return "running";
    case Check::State::red:
      return "FAILED";
    case Check::State::cancelled:
      return "cancelled";
    case Check::State::held:
      return "waits for a person";
    case Check::State::skipped:
      return "skipped";
    case Check::State::passed:
      break;
  }
  return "passed";
}

// Why the red ones failed comes before the list of the rest, which can be long.
void show(const Viewing& viewing, const std::string& heading, const std::vector<Check>& checks) {
  std::vector<Check> red;
  std::string first;
  std::string rest;
  for (const Check& check : checks) {
    const bool is_red = check.state == Check::State::red;
    if (is_red) red.push_back(check);
    const auto target = check.run_id == 0  ? ""
                        : check.of_actions ? fmt::format(" (job/{})", check.run_id)
                                           : fmt::format(" (runs/{})", check.run_id);
    (is_red ? first : rest) += fmt::format("{}: {}{}\n", word_for(check.state), check.name, target);
  }
  if (checks.empty()) rest = "None.";
  read_failures(viewing.services.api, viewing.repo, red, failure_bytes,
                then(viewing.done, [=](const Failures& why) {
                  const auto text = first + why.text + (why.text.empty() ? "" : "\n") + rest;
                  viewing.done(page_of_text({heading, {.text = text}}, viewing.wish));
                }));
}

void show_checks_of(const Viewing& viewing, const std::string& commit) {
  read_checks(viewing.services.api, viewing.repo, commit, {},
              then(viewing.done, [=](const Checks& checks) {
                show(viewing,
                     fmt::format("checks of {}; view {}/job/ID for a whole log", head(commit, 12),
                                 viewing.repo->name),
                     checks.current());
              }));
}

}  // namespace

void view_pull_checks(const Viewing& viewing) {
  viewing.get(fmt::format("/pulls/{}", viewing.target.number), [=](const Json& pull) {
    show_checks_of(viewing, string_at(member(pull, "head"), "sha"));
  });
}

void view_checks(const Viewing& viewing, const std::string& revision) {
  viewing.get(viewing.services.api.dialect().commit_path + url_encoded(revision),
              [=](const Json& commit) { show_checks_of(viewing, string_at(commit, "sha")); });
}

void view_run(const Viewing& viewing, std::int64_t id) {
  Request request = viewing.repo->maybe_at(fmt::format("/actions/runs/{}/jobs", id));
  request.list_key = "jobs";
  viewing.services.api.get_all(
      request, then(viewing.done, [=](const Reply& reply) {
        if (!reply.ok()) return viewing.not_found();
        auto jobs = checks_of_check_runs(reply.body);
        for (Check& job : jobs) job.of_actions = true;
        show(viewing,
             fmt::format("jobs of a run; view {}/job/ID for a whole log", viewing.repo->name),
             jobs);
      }));
}

void view_check_run(const Viewing& viewing, std::int64_t id) {
  viewing.get(fmt::format("/check-runs/{}", id), [=](const Json& run) {
    const Json& output = member(run, "output");
    const auto text = fmt::format("{}: {}\n{}\n{}\n{}\n", string_at(run, "name"),
                                  string_at(run, "conclusion"), string_at(output, "title"),
                                  string_at(output, "summary"), string_at(output, "text"));
    viewing.services.api.get_all(
        viewing.repo->maybe_at(fmt::format("/check-runs/{}/annotations", id)),
        then(viewing.done, [=](const Reply& annotations) {
          viewing.done(page_of_text(
              {"check", {.text = text + lines_of_annotations(annotations.body)}}, viewing.wish));
        }));
  });
}

void view_log(const Viewing& viewing, std::int64_t job) {
  const Request log = viewing.repo->at(fmt::format("/actions/jobs/{}/logs", job));
  const auto fill = [&api = viewing.services.api, log](const Downloads::Take& take,
                                                       const Done<>& done) {
    api.download({log.scope, log.url, max_log_bytes, 3min, take}, done);
  };
  // A job has a log once it has ended, and a rerun is another job.
  viewing.services.downloads.get(log.url, fill, [=](const Result<FilePtr>& file) {
    if (!file && is_missing(file.error())) return viewing.not_found();
    if (!file) return viewing.done(std::unexpected{file.error()});
    const DownloadedFile& text = **file;
    // A log is opened for its error, or else for its end.
    PageWish wish = viewing.wish;
    const auto end = std::min(text.size, text.first_error.value_or(text.size) + bytes_after_error);
    if (!wish.offset)
      wish.offset = std::max<std::int64_t>(0, end - static_cast<std::int64_t>(wish.bytes * 3 / 4));
    ForgePage page = page_of_file({"log"}, text, wish);
    std::string lines;
    for (const std::string& line : split(page.entries.front().note.text, '\n'))
      lines += plain_log_line(line) + "\n";
    page.entries.front().note.text = std::move(lines);
    viewing.done(std::move(page));
  });
}

}  // namespace superagent::github
