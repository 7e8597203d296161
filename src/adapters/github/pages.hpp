#pragma once

#include <optional>
#include <string>

#include "downloads.hpp"
#include "repositories.hpp"
#include "superagent/ports/forge_reader.hpp"

// What all parts of `view` share.
namespace superagent::github {

struct Services;

// One call of `view`.
struct Viewing {
  Services& services;
  RepoPtr repo;
  Target target;
  PageWish wish;
  Done<std::optional<ForgePage>> done;

  void not_found() const { done(std::nullopt); }
  // Goes on only if the repository has `path`.
  void get(const std::string& path, const std::function<void(const Json&)>& next) const;
};

// Where a page starts among `size` bytes or entries. A negative offset counts from the end.
std::int64_t start_of(const PageWish& wish, std::int64_t size);
// Empty if the page shows all.
std::string footer_of(std::string_view unit, std::int64_t start, std::int64_t end,
                      std::int64_t size);
// What `entry` takes of a page.
std::size_t size_of(const PageEntry& entry);

// Part of one long text, which ends at a line's end where it can.
ForgePage page_of_text(PageEntry entry, const PageWish& wish);
ForgePage page_of_file(PageEntry entry, const DownloadedFile& file, const PageWish& wish);

// In view_thread.cpp.
void view_thread(const Viewing& viewing);
void view_message(const Viewing& viewing);
void view_attachment(const Viewing& viewing);

// In view_repository.cpp.
void view_diff(const Viewing& viewing);
void view_pull_commits(const Viewing& viewing);
void view_commit(const Viewing& viewing, const std::string& revision);
void view_commits(const Viewing& viewing, const std::string& revision);
void view_comparison(const Viewing& viewing, const std::string& range);
void view_releases(const Viewing& viewing);
void view_release(const Viewing& viewing, const std::string& path);
void view_labels(const Viewing& viewing);

// In view_checks.cpp.
void view_pull_checks(const Viewing& viewing);
void view_checks(const Viewing& viewing, const std::string& revision);
void view_run(const Viewing& viewing, std::int64_t id);
void view_check_run(const Viewing& viewing, std::int64_t id);
void view_log(const Viewing& viewing, std::int64_t job);

}  // namespace superagent::github
