#include "superagent/domain/style.hpp"

#include <utf8cpp/utf8.h>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

bool is_unspaced(std::uint32_t point) {
  return (point >= 0x3040 && point <= 0x9FFF) || (point >= 0x20000 && point <= 0x323AF);
}

bool separates(std::uint32_t point) {
  return point <= ' ' || (point >= 0x3000 && point <= 0x303F) ||
         (point >= 0xFF01 && point <= 0xFF1F);
}

// Counts as it goes, so that a long text is read once.
class WordCount {
 public:
  void add(std::uint32_t point) {
    const bool in_word = !separates(point) && !is_unspaced(point);
    if (in_word && !in_word_) ++words_;
    if (is_unspaced(point)) ++characters_;
    in_word_ = in_word;
  }
  int total() const { return words_ + (2 * characters_ + 2) / 3; }

 private:
  int words_ = 0;
  int characters_ = 0;
  bool in_word_ = false;
};

}  // namespace

int count_words(std::string_view bytes) {
  const std::string text = valid_utf8(bytes);
  WordCount count;
  for (auto next = text.begin(); next != text.end();) count.add(utf8::next(next, text.end()));
  return count.total();
}

std::string first_sentences(std::string_view bytes, int max_words) {
  const std::string text = valid_utf8(bytes);
  WordCount count;
  auto end = text.begin();
  for (auto next = text.begin(); next != text.end();) {
    const char32_t point = utf8::next(next, text.end());
    count.add(point);
    if (count.total() > max_words) break;
    const bool stops =
        std::u32string_view{U".!?"}.contains(point) && next != text.end() && *next == ' ';
    if (next == text.end() || stops || std::u32string_view{U"\n。！？"}.contains(point)) end = next;
  }
  return std::string{trim({text.begin(), end})};
}

}  // namespace superagent
