#include "job_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

// Together under 64 MB, also if each byte of the tail becomes a three-byte character.
constexpr std::size_t head_bytes = 60'000'000;
constexpr std::size_t tail_bytes = 1'000'000;

}  // namespace

JobLog::JobLog(std::filesystem::path file) : path_{std::move(file)}, tail_{tail_bytes} {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

void JobLog::append(std::string_view bytes) {
  if (full_) return tail_.append(bytes);
  const auto text = text_.feed(bytes);
  write(text);
  full_ = written_ >= head_bytes || file_.fail();
  if (!full_) return;
  // With a full disk, too, the end is what matters most.
  if (file_.fail()) tail_.append(text);
  tail_.append(text_.unfinished());
}

void JobLog::write(std::string_view text) {
  if (text.empty() || file_.fail()) return;
  if (!file_.is_open()) file_.open(path_, std::ios::binary);
  if (file_.write(text.data(), std::ssize(text)).flush()) written_ += text.size();
}

std::string JobLog::unwritten() const {
  if (!full_) return text_.unfinished();
  if (tail_.dropped() == 0) return tail_.text();
  return fmt::format("\n[… {} bytes not kept …]\n{}", tail_.dropped(), tail_.text());
}

OutputPage JobLog::page(std::int64_t offset, std::size_t max_bytes) const {
  return read_page(path_, unwritten(), offset, max_bytes);
}

JobOutcome JobLog::finish(std::size_t inline_bytes) {
  const auto rest = unwritten();
  const auto start = read_page(path_, rest, 0, inline_bytes);
  JobOutcome outcome{.output = start.text, .output_bytes = start.total_bytes};
  if (start.next_offset < start.total_bytes) {
    constexpr std::size_t marker_bytes = 50;
    const auto half = (std::max(inline_bytes, marker_bytes) - marker_bytes) / 2;
    const auto first = head(start.text, half);
    const auto last = read_page(path_, rest, start.total_bytes - half, half).text;
    const auto left_out = start.total_bytes - first.size() - last.size();
    outcome.output =
        clip(fmt::format("{}\n[… {} bytes left out …]\n{}", first, left_out, last), inline_bytes);
  }
  write(rest);
  return outcome;
}

OutputPage read_page(const std::filesystem::path& file, std::string_view rest, std::int64_t offset,
                     std::size_t max_bytes) {
  std::ifstream stream{file, std::ios::binary | std::ios::ate};
  const std::size_t stored = std::max<std::int64_t>(stream.tellg(), 0);
  const std::size_t total = stored + rest.size();
  const std::size_t start = std::clamp<std::int64_t>(offset, 0, total);
  // A few bytes more, to find the characters' edges.
  const auto size = std::min(std::min(max_bytes, total) + 4, total - start);

  std::string bytes(std::min(size, stored - std::min(start, stored)), '\0');
  stream.seekg(start).read(bytes.data(), std::ssize(bytes));
  bytes += rest.substr(start - std::min(start, stored), size - bytes.size());

  const auto is_inside_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  const std::size_t skipped = std::ranges::find_if_not(bytes, is_inside_character) - bytes.begin();
  const auto text = head(std::string_view{bytes}.substr(skipped), max_bytes);
  return {.text = valid_utf8(text),
          .next_offset = static_cast<std::int64_t>(start + skipped + text.size()),
          .total_bytes = static_cast<std::int64_t>(total)};
}

}  // namespace superagent::machine
