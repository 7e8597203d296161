#include "pages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "services.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

// The engine puts a mark before each line, and the author before a heading.
constexpr std::size_t line_mark_bytes = 2;
constexpr std::size_t author_bytes = 30;
constexpr std::size_t least_bytes = 200;

// `rest` starts at `start`, and is longer than a page unless it is the end.
ForgePage page_from(PageEntry entry, std::string_view rest, std::int64_t start, std::int64_t size,
                    const PageWish& wish) {
  const std::size_t room = std::max(wish.bytes, least_bytes);
  std::size_t end = 0;
  for (std::size_t used = 0; end < rest.size() && used < room; ++end)
    used += rest[end] == '\n' ? 1 + line_mark_bytes : 1;
  std::string_view text = head(rest, end);
  if (text.empty()) text = rest.substr(0, end);  // It is no UTF-8.
  if (const auto cut = text.rfind('\n'); end < rest.size() && cut != text.npos && cut > end / 2)
    text = text.substr(0, cut + 1);
  entry.note.text = text;
  return {{std::move(entry)}, footer_of("Bytes", start, start + std::ssize(text), size)};
}

}  // namespace

void Viewing::get(const std::string& path, const std::function<void(const Json&)>& next) const {
  Request request = repo->maybe_at(path);
  request.tolerate.insert(request.tolerate.end(), {409, 422});  // No commit at all, or no such one.
  services.api.get(request, then(done, [done = done, next](const Reply& reply) {
                     reply.ok() ? next(reply.body) : done(std::nullopt);
                   }));
}

std::int64_t start_of(const PageWish& wish, std::int64_t size) {
  const std::int64_t offset = std::clamp(wish.offset.value_or(0), -size, size);
  return offset < 0 ? size + offset : offset;
}

std::string footer_of(std::string_view unit, std::int64_t start, std::int64_t end,
                      std::int64_t size) {
  if (start == 0 && end == size) return {};
  return fmt::format("{} {} to {} of {}.{}", unit, start, end, size,
                     end < size ? fmt::format(" Read on with offset {}.", end) : "");
}

std::size_t size_of(const PageEntry& entry) {
  const auto lines = static_cast<std::size_t>(std::ranges::count(entry.note.text, '\n')) + 1;
  return author_bytes + entry.heading.size() + entry.note.text.size() + lines * line_mark_bytes;
}

ForgePage page_of_text(PageEntry entry, const PageWish& wish) {
  const std::string text = std::move(entry.note.text);
  const auto start = start_of(wish, std::ssize(text));
  return page_from(std::move(entry), std::string_view{text}.substr(static_cast<std::size_t>(start)),
                   start, std::ssize(text), wish);
}

ForgePage page_of_file(PageEntry entry, const DownloadedFile& file, const PageWish& wish) {
  const auto start = start_of(wish, file.size);
  return page_from(std::move(entry), file.read(start, wish.bytes + 2 * least_bytes), start,
                   file.size, wish);
}

}  // namespace superagent::github
