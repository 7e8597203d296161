#include "readable.hpp"

#include <algorithm>

#include "job_log.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace superagent::machine {
namespace {

// Arbitrary bytes, rich in those that matter.
std::string noisy_output() {
  const auto piece =
      rc::gen::oneOf(rc::gen::arbitrary<std::string>(),
                     rc::gen::element<std::string>("\x1b", "[", "]", "1;3", "m", "\r", "\n", "\b",
                                                   "\a", "é", "修", "\xe4", std::string(1, '\0')));
  return join(*rc::gen::container<std::vector<std::string>>(piece), "");
}

TEST(Readable, LeavesWhatATerminalWould) {
  EXPECT_EQ(readable("a\r\nb\r\r\n"), "a\nb\n");
  EXPECT_EQ(readable("1%\r\x1b[K50%\r100%\r"), "100%");
  EXPECT_EQ(readable("\x1b]8;;http://x\x1b\\link\x1b]8;;\a\x1b(B!"), "link!");
  EXPECT_EQ(readable("é\b|\b/\tdone"), "/\tdone");
  EXPECT_EQ(readable("\x1b]never ended\nFAILED"), "\nFAILED");
}

TEST(Readable, PassesOnAnEndlessLineInWholeCharacters) {
  std::string line;
  while (line.size() < 200'000) line += "修";
  ReadableText text;
  auto seen = text.feed(line.substr(0, 100'000));
  EXPECT_LT(text.unfinished().size(), 10);
  seen += text.feed(line.substr(100'000));
  EXPECT_TRUE(seen + text.unfinished() == line);
}

PROPERTY(Readable, IsValidAndTheSameHoweverItIsSplit, ()) {
  const auto bytes = noisy_output();
  const auto whole = readable(bytes);
  RC_ASSERT(valid_utf8(whole) == whole);
  RC_ASSERT(std::ranges::none_of(
      whole, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; }));
  ReadableText text;
  std::string pieces;
  for (const char byte : bytes) pieces += text.feed({&byte, 1});
  RC_ASSERT(pieces + text.unfinished() == whole);
}

PROPERTY(JobLog, PagesAddUpAndTheSummaryFits, ()) {
  const testing::TemporaryDirectory directory;
  const auto bytes = noisy_output();
  const auto size = *rc::gen::inRange<std::size_t>(4, 200);
  JobLog log{directory / "log"};
  log.append(bytes);
  std::string pages;
  for (auto page = log.page(0, size); !page.text.empty(); page = log.page(page.next_offset, size)) {
    RC_ASSERT(page.text.size() <= size);
    pages += page.text;
  }
  RC_ASSERT(pages == readable(bytes));
  RC_ASSERT(log.finish(size).output.size() <= size);
  RC_ASSERT(testing::read_file(directory / "log") == pages);
}

}  // namespace
}  // namespace superagent::machine
