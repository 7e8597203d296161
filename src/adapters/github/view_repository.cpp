// Viewing diffs, commits, releases and labels. Anyone can claim to be a commit's author, and
// release notes quote contributors, so nothing here is trusted.
#include <fmt/core.h>

#include <algorithm>

#include "changes.hpp"
#include "pages.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"
#include "writings.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_diff_bytes = std::size_t{100} << 20;

std::string line_of_commit(const Json& commit) {
  const Json& author = member(member(commit, "commit"), "author");
  const auto message = string_at(member(commit, "commit"), "message");
  return fmt::format("{} {} {}: {}\n", string_at(commit, "sha").substr(0, 12),
                     day_of(time_at(author, "date")), first_words(string_at(author, "name"), 40),
                     first_words(message.substr(0, message.find('\n')), 200));
}

std::string lines_of_commits(const Json& commits) {
  std::string text;
  for (const Json& commit : commits) text += line_of_commit(commit);
  return text;
}

void show(const Viewing& viewing, std::string heading, std::string text) {
  viewing.done(page_of_text({std::move(heading), {.text = std::move(text)}}, viewing.wish));
}

void show_file(const Viewing& viewing, const PageEntry& entry, const std::string& key,
               const Downloads::Fill& fill) {
  viewing.services.downloads.get(viewing.repo->name + " " + key, fill,
                                 then(viewing.done, [=](const FilePtr& file) {
                                   viewing.done(page_of_file(entry, *file, viewing.wish));
                                 }));
}

void download_diff(const Viewing& viewing, const std::string& path, const Downloads::Take& take,
                   const Done<>& done) {
  const Request request = viewing.repo->at(path + ".diff");
  viewing.services.api.download({request.scope, request.url, max_diff_bytes, 1min, take}, done);
}

// A fork's head is its author's text, which may have changed since the request.
PageEntry entry_for_head(const Viewing& viewing, const Json& pull, std::string_view what) {
  const PullHead head = head_of(pull, viewing.repo->id);
  return {fmt::format("{} of #{} at {}", what, head.number, head.commit.substr(0, 12)),
          {.version = head.commit,
           .role = head.from_fork ? Role::stranger : Role::unknown,
           .changed_at = moved_at(pull)},
          head.number};
}

std::string path_of_pull(const Viewing& viewing) {
  return fmt::format("/pulls/{}", viewing.target.number);
}

std::string heading_of_release(const Json& release) {
  return fmt::format("{} {}{}", string_at(release, "tag_name"),
                     day_of(time_at(release, "published_at")),
                     flag_at(release, "prerelease") ? " (pre-release)" : "");
}

}  // namespace

void view_diff(const Viewing& viewing) {
  const auto path = path_of_pull(viewing);
  viewing.get(path, [=](const Json& pull) {
    const auto fill = [=](const Downloads::Take& take, const Done<>& filled) {
      Api& api = viewing.services.api;
      if (!api.dialect().lists_patches) return download_diff(viewing, path, take, filled);
      const auto add = [take](const Json& files) {
        take(text_of_files(files));
        return true;
      };
      api.each_page(viewing.repo->at(path + "/files"), add, filled);
    };
    const PullHead head = head_of(pull, viewing.repo->id);
    show_file(viewing, entry_for_head(viewing, pull, "diff"),
              fmt::format("{} {} {}", path, head.base_commit, head.commit), fill);
  });
}

void view_pull_commits(const Viewing& viewing) {
  viewing.get(path_of_pull(viewing), [=](const Json& pull) {
    viewing.services.api.get_all(
        viewing.repo->at(path_of_pull(viewing) + "/commits"),
        then(viewing.done,
             [=, entry = entry_for_head(viewing, pull, "commits")](const Reply& commits) mutable {
               entry.note.text = lines_of_commits(commits.body);
               viewing.done(page_of_text(entry, viewing.wish));
             }));
  });
}

void view_commit(const Viewing& viewing, const std::string& revision) {
  const Dialect& dialect = viewing.services.api.dialect();
  viewing.get(dialect.commit_path + url_encoded(revision), [=, &dialect](const Json& commit) {
    const auto sha = string_at(commit, "sha");
    const auto message = string_at(member(commit, "commit"), "message");
    const auto start = line_of_commit(commit) +
                       message.substr(std::min(message.size(), message.find('\n'))) + "\n";
    const auto fill = [=, &dialect](const Downloads::Take& take, const Done<>& filled) {
      take(start);
      if (!dialect.lists_patches)
        return download_diff(viewing, dialect.commit_path + url_encoded(sha), take, filled);
      take(text_of_files(member(commit, "files")));
      filled({});
    };
    show_file(viewing, {"commit " + sha}, sha, fill);
  });
}

void view_commits(const Viewing& viewing, const std::string& revision) {
  const Dialect& dialect = viewing.services.api.dialect();
  const auto path =
      fmt::format("/commits?{}50&sha={}", dialect.page_size_query,
                  url_encoded(revision.empty() ? viewing.repo->default_branch : revision));
  viewing.get(path, [=](const Json& commits) {
    show(viewing, "latest commits", lines_of_commits(commits));
  });
}

void view_comparison(const Viewing& viewing, const std::string& range) {
  // A colon would name another repository.
  if (range.contains(':') || !range.contains("...")) return viewing.not_found();
  viewing.get("/compare/" + url_encoded(range), [=](const Json& comparison) {
    show(viewing, fmt::format("comparison, {} commits", integer_at(comparison, "total_commits")),
         lines_of_commits(member(comparison, "commits")) +
             text_of_files(member(comparison, "files")));
  });
}

void view_releases(const Viewing& viewing) {
  viewing.get("/releases", [=](const Json& releases) {
    std::string text;
    for (const Json& release : releases) {
      // Only those who may push see a draft.
      if (flag_at(release, "draft")) continue;
      text += fmt::format(
          "{}: {}\n", heading_of_release(release),
          first_words(string_at(release, "name") + " " + string_at(release, "body"), 150));
    }
    show(viewing, "latest releases; view releases/tag/TAG for one", text.empty() ? "None." : text);
  });
}

void view_release(const Viewing& viewing, const std::string& path) {
  viewing.get("/releases/" + path, [=](const Json& release) {
    if (flag_at(release, "draft")) return viewing.not_found();
    std::string text = fmt::format("{}: {}\n{}\n", heading_of_release(release),
                                   string_at(release, "name"), string_at(release, "body"));
    for (const Json& asset : member(release, "assets"))
      text += fmt::format("Asset: {} ({} bytes)\n", string_at(asset, "name"),
                          integer_at(asset, "size"));
    show(viewing, "release", text);
  });
}

void view_labels(const Viewing& viewing) {
  viewing.services.api.get_all(
      viewing.repo->at("/labels"), then(viewing.done, [=](const Reply& labels) {
        std::string text;
        for (const Json& label : labels.body) {
          const auto meaning = string_at(label, "description");
          text += string_at(label, "name") + (meaning.empty() ? "" : ": " + meaning) + "\n";
        }
        show(viewing, "labels", text.empty() ? "None." : text);
      }));
}

}  // namespace superagent::github
