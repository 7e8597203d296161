// Viewing what people wrote: a thread by entries, one message by bytes, and attached files.
#include <fmt/core.h>

#include <algorithm>

#include "archives.hpp"
#include "attachments.hpp"
#include "last_edit.hpp"
#include "pages.hpp"
#include "responses.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/attachments.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// Each may cost a lookup of its author.
constexpr std::size_t max_entries = 100;
constexpr std::size_t searched_comments = 500;

struct Entry {
  Writing writing;
  std::string heading;
  std::string repository;
  int number = 0;

  PageEntry shown() const { return {heading, writing.note, number, repository}; }
};

std::string lines_of(const InlineComment& place) {
  if (place.line == 0) return "all";
  return fmt::format("{}{}{}{}", place.outdated ? "outdated " : "", place.old_side ? "old " : "",
                     place.start_line == 0 ? "line " : fmt::format("lines {}-", place.start_line),
                     place.line);
}

std::string heading_of(const Writing& writing) {
  const auto at = format_time(writing.note.created_at);
  if (writing.place) {
    return fmt::format("{}, {}, on {}", writing.place->is_reply ? "reply" : "review comment", at,
                       lines_of(*writing.place) + " of " + clip(writing.place->path, 200));
  }
  if (!writing.note.item.starts_with("review")) return "comment, " + at;
  return fmt::format(
      "review, {}{}", at,
      writing.verdict == Verdict::none ? "" : ", " + std::string{name_of(writing.verdict)});
}

// Reads only as much of a thread as is asked for.
class ThreadReader : public std::enable_shared_from_this<ThreadReader> {
  // The callback keeps the reader alive.
  template <class Next>
  auto go_on(Next next) {
    return then(viewing_.done,
                [self = shared_from_this(), next](const auto&... value) { next(value...); });
  }

 public:
  explicit ThreadReader(Viewing viewing) : viewing_{std::move(viewing)} {}

  void show_page() {
    read_front(true, [this] {
      total_ = std::ssize(entries_) + integer_at(issue_, "comments");
      start_ = start_of(viewing_.wish, total_);
      const auto skipped = std::min(start_, std::ssize(entries_));
      entries_.erase(entries_.begin(), entries_.begin() + skipped);
      fill_page(start_ - skipped);
    });
  }

  // Gives the first message that `is_wanted`, if any: of the target's comment alone, if it has one.
  void find(const std::function<bool(const Writing&)>& is_wanted,
            const std::function<void(const Entry*)>& next) {
    const auto choose = [=, this] {
      const auto found = std::ranges::find_if(entries_, is_wanted, &Entry::writing);
      if (found == entries_.end()) return next(nullptr);
      complete({&found->writing}, [=] { next(&*found); });
    };
    const auto item = Item::parse(viewing_.target.part);
    if (item && item->kind == ItemKind::comment) {
      return services().api.get(
          rendered(*viewing_.repo, "issues/comments", item->id),
          go_on([=, this](const Reply& reply) {
            if (parent_number(reply.body) == number()) {
              add_comment(reply.body);
              return choose();
            }
            read_front(false, choose);  // Gitea's addresses do not tell a review from a comment.
          }));
    }
    read_front(false, [=, this] {
      if (item) return choose();
      services().api.get_tail(rendered(*viewing_.repo, "issues", number(), "/comments"),
                              searched_comments, go_on([=, this](const Reply& comments) {
                                for (const Json& comment : comments.body) add_comment(comment);
                                choose();
                              }));
    });
  }

 private:
  Services& services() const { return viewing_.services; }
  int number() const { return viewing_.target.number; }

  void add(Writing writing) {
    std::string heading = heading_of(writing);
    if (writing.hidden) {
      heading += ", hidden by a moderator";
      writing.note.text.clear();
      writing.files.clear();
    }
    entries_.push_back({std::move(writing), std::move(heading), "", number()});
  }

  void add_comment(const Json& json) {
    add(writing_of(services(), *viewing_.repo, note_of_comment(json), json));
  }

  void add_issue(const Json& issue, const Json& pull) {
    Writing writing = writing_of(services(), *viewing_.repo, note_of_issue(issue), issue);
    const auto relation = string_at(issue, "relation");
    auto repository = relation.empty() ? "" : repository_of(services(), issue);
    if (repository == viewing_.repo->name) repository.clear();
    writing.note.text =
        string_at(issue, "title") + (relation.empty() ? "\n" + writing.note.text : "");
    if (!relation.empty()) writing.files.clear();
    // Standing here says nothing about there.
    if (!repository.empty() && writing.note.role != Role::self) writing.note.role = Role::stranger;
    entries_.push_back(
        {std::move(writing),
         (relation.empty() ? "" : relation + ": ") + facts_of(issue, pull, repository), repository,
         static_cast<int>(integer_at(issue, "number"))});
  }

  // All that comes before the comments.
  void read_front(bool with_relatives, const std::function<void()>& next) {
    read_issue(services(), viewing_.repo, number(), go_on([=, this](const Json& issue) {
                 if (!issue.is_object()) return viewing_.not_found();
                 issue_ = issue;
                 if (is_pull(issue)) return read_pull(next);
                 add_issue(issue, {});
                 if (!with_relatives) return next();
                 read_relatives(services(), viewing_.repo, issue,
                                go_on([=, this](const Json& relatives) {
                                  for (const Json& one : relatives) add_issue(one, {});
                                  next();
                                }));
               }));
  }

  void read_pull(const std::function<void()>& next) {
    viewing_.get(fmt::format("/pulls/{}", number()), [=, this,
                                                      self = shared_from_this()](const Json& pull) {
      add_issue(issue_, pull);
      read_reviews(services(), viewing_.repo, number(), go_on([=, this](const Writings& reviews) {
                     for (const Writing& one : reviews) add(one);
                     next();
                   }));
    });
  }

  // Drops the entries for which the page has no room, and says whether there were any.
  bool cut_to_page() {
    std::size_t bytes = 0;
    std::size_t count = 0;
    for (; count < std::min(entries_.size(), max_entries); ++count) {
      bytes += size_of(entries_[count].shown());
      if (count > 0 && bytes > viewing_.wish.bytes) break;
    }
    const bool is_full = count < entries_.size() || count == max_entries;
    entries_.resize(count);
    return is_full;
  }

  // Adds comments from that index on.
  void fill_page(std::int64_t index) {
    if (cut_to_page() || index >= integer_at(issue_, "comments")) return finish_page();
    const Dialect& dialect = services().api.dialect();
    const auto size = static_cast<std::int64_t>(dialect.page_size);
    const auto first = dialect.pages_comments ? index / size * size : 0;
    const auto query = dialect.pages_comments
                           ? fmt::format("/comments?per_page={}&page={}", size, first / size + 1)
                           : "/comments";
    services().api.get(
        rendered(*viewing_.repo, "issues", number(), query), go_on([=, this](const Reply& reply) {
          const auto count = reply.body.is_array() ? std::ssize(reply.body) : 0;
          // The count may lag behind a deletion.
          if (first + count <= index) {
            total_ = start_ + std::ssize(entries_);
            return finish_page();
          }
          const auto end = std::min(count, index - first + std::int64_t{max_entries});
          for (auto at = index - first; at < end; ++at)
            add_comment(reply.body[static_cast<std::size_t>(at)]);
          fill_page(first + end);
        }));
  }

  void finish_page() {
    std::vector<Writing*> writings;
    for (Entry& entry : entries_) writings.push_back(&entry.writing);
    complete(writings, [this] { viewing_.done(page()); });
  }

  // Learns who wrote them, and when the opening text last changed if that comes first.
  void complete(const std::vector<Writing*>& writings, const std::function<void()>& next) {
    identify_authors(
        services(), viewing_.repo, writings, go_on([=, this] {
          if (writings.empty() || writings.front()->note.item != note_of_issue(issue_).item)
            return next();
          read_last_edit(services(), viewing_.repo, issue_, viewing_.wish.as_of,
                         go_on([=](Time edited_at) {
                           writings.front()->note.changed_at = edited_at;
                           next();
                         }));
        }));
  }

  ForgePage page() {
    const auto end = start_ + std::ssize(entries_);
    ForgePage page{.footer = footer_of("Entries", start_, end, std::max(total_, end))};
    const auto name = fmt::format("{}#{}", viewing_.repo->name, number());
    for (const Entry& entry : entries_) {
      remember_attachments(services(), *viewing_.repo, number(), entry.writing);
      PageEntry& shown = page.entries.emplace_back(entry.shown());
      for (const AttachmentLink& file : entry.writing.files) {
        if (!shown.note.text.contains(file.url)) shown.note.text += "\nAttached: " + file.url;
      }
      if (size_of(shown) <= viewing_.wish.bytes || shown.note.text.size() < 400) continue;
      shown.note.text = clip(shown.note.text, std::max<std::size_t>(viewing_.wish.bytes / 2, 300));
      shown.heading += fmt::format("; cut short: view {}/{}", name, shown.note.item);
    }
    if (is_pull(issue_) && start_ == 0) {
      page.footer += fmt::format("{}Add /files, /checks or /commits to {} for those.",
                                 page.footer.empty() ? "" : " ", name);
    }
    return page;
  }

  Viewing viewing_;
  Json issue_;
  std::vector<Entry> entries_;
  std::int64_t start_ = 0;
  std::int64_t total_ = 0;
};

Result<ForgePage> page_of_attachment(PageEntry entry, const DownloadedFile& file,
                                     const std::string& member_path, const PageWish& wish) {
  entry.heading = "attached file";
  if (const auto member =
          member_path.empty() ? std::nullopt : read_from_archive(file, member_path)) {
    if (!is_text(*member)) return refuse("that file of the archive is no text.");
    entry.note.text = *member;
    return page_of_text(std::move(entry), wish);
  }
  if (is_text(file.read(0, 8000))) return page_of_file(std::move(entry), file, wish);
  if (const auto list = list_archive(file)) {
    entry.heading = "attached archive; add #PATH to its address for a file of it";
    entry.note.text = *list;
    return page_of_text(std::move(entry), wish);
  }
  Brief read;
  attach(read, {"", entry.note}, true, file.read(0, max_image_bytes + 1), 0);
  entry.note.text = read.images.empty() ? read.attachments.front().note.text : "";
  return ForgePage{.entries = {std::move(entry)}, .images = std::move(read.images)};
}

}  // namespace

void view_thread(const Viewing& viewing) { std::make_shared<ThreadReader>(viewing)->show_page(); }

void view_message(const Viewing& viewing) {
  const Item wanted = Item::parse(viewing.target.part).value();
  const auto is_wanted = [wanted, &services = viewing.services](const Writing& one) {
    const Item item = Item::parse(one.note.item).value_or(Item{});
    const bool shares_ids = !services.api.dialect().has_review_threads &&
                            item.kind == ItemKind::review_comment &&
                            wanted.kind == ItemKind::comment;
    return item.id == wanted.id && (item.kind == wanted.kind || shares_ids);
  };
  std::make_shared<ThreadReader>(viewing)->find(is_wanted, [viewing](const Entry* entry) {
    if (!entry) return viewing.not_found();
    remember_attachments(viewing.services, *viewing.repo, viewing.target.number, entry->writing);
    ForgePage page = page_of_text(entry->shown(), viewing.wish);
    page.entries.front().heading += fmt::format("; in {}#{}", viewing.repo->name, entry->number);
    viewing.done(std::move(page));
  });
}

void view_attachment(const Viewing& viewing) {
  const std::string& address = viewing.target.attachment;
  const std::string url = address.substr(0, address.find('#'));
  const std::string member_path = address.substr(std::min(address.size(), url.size() + 1));
  const auto has_it = [url](const Writing& one) {
    return std::ranges::count(one.files, url, &AttachmentLink::url) > 0;
  };
  const auto show = [=](const Entry* entry) {
    // One of no known message is read as anybody could.
    const AttachmentLink link =
        entry ? *std::ranges::find(entry->writing.files, url, &AttachmentLink::url)
              : AttachmentLink{url, url};
    const PageEntry shown = entry ? entry->shown() : PageEntry{};
    download_attachment(
        viewing.services, *viewing.repo, link, shown.note.role, [=](const Result<FilePtr>& file) {
          if (!file && is_missing(file.error()))
            return entry ? viewing.done(refuse(why_unread(file.error()))) : viewing.not_found();
          if (!file) return viewing.done(std::unexpected{file.error()});
          auto page = page_of_attachment(shown, **file, member_path, viewing.wish);
          page ? viewing.done(std::move(*page)) : viewing.done(std::unexpected{page.error()});
        });
  };
  if (viewing.target.number == 0) return show(nullptr);
  std::make_shared<ThreadReader>(viewing)->find(has_it, show);
}

}  // namespace superagent::github
