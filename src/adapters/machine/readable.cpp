#include "readable.hpp"

#include <utility>

#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

// A longer line is passed on before its end.
constexpr std::size_t max_line_bytes = std::size_t{64} << 10;

std::size_t plain_length(std::string_view bytes) {
  const char* place = bytes.data();
  for (const char* end = place + bytes.size(); place != end; ++place) {
    const auto byte = static_cast<unsigned char>(*place);
    if (byte < ' ' ? byte != '\n' && byte != '\t' : byte == 0x7f) break;
  }
  return place - bytes.data();
}

}  // namespace

std::string ReadableText::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto plain = state_ == State::text ? plain_length(bytes) : 0;
    if (plain > 0) {
      take_plain(bytes.substr(0, plain));
    } else if (state_ == State::text) {
      take_control(bytes[0]);
    } else {
      take_escaped(bytes[0]);
    }
    bytes.remove_prefix(plain > 0 ? plain : 1);
  }
  if (line_.size() > max_line_bytes) {
    const auto size = head(line_, line_.size() - 1).size();
    settled_.append(line_, 0, size);
    line_.erase(0, size);
  }
  return valid_utf8(std::exchange(settled_, {}));
}

std::string ReadableText::unfinished() const { return valid_utf8(line_); }

void ReadableText::take_plain(std::string_view bytes) {
  if (std::exchange(returned_, false) && bytes[0] != '\n') line_.clear();
  if (const auto end = bytes.rfind('\n'); end != bytes.npos) {
    settled_.append(std::exchange(line_, {})).append(bytes.substr(0, end + 1));
    bytes.remove_prefix(end + 1);
  }
  line_ += bytes;
}

void ReadableText::take_control(char byte) {
  if (byte == '\x1b') state_ = State::escape;
  if (byte == '\r') returned_ = true;
  if (byte == '\0') take_plain("␀");
  if (byte == '\b' && !line_.empty()) line_.resize(head(line_, line_.size() - 1).size());
}

// ECMA-48. A line's end also ends a sequence, so that a stray escape cannot swallow what follows.
void ReadableText::take_escaped(char byte) {
  const auto before = std::exchange(state_, State::text);
  if (byte == '\n') return take_plain("\n");
  if (byte == '\x1b') return take_control(byte);
  if (before == State::command_string) {
    if (byte != '\a') state_ = before;
  } else if (before == State::control_sequence) {
    if (byte >= ' ' && byte < '@') state_ = before;
  } else if (byte == '[') {
    state_ = State::control_sequence;
  } else if (std::string_view{"]PX^_"}.contains(byte)) {
    state_ = State::command_string;
  } else if (byte >= ' ' && byte < '0') {
    state_ = before;
  }
}

std::string readable(std::string_view bytes) {
  ReadableText text;
  const auto settled = text.feed(bytes);
  return settled + text.unfinished();
}

void OutputTail::append(std::string_view bytes) {
  total_ += bytes.size();
  bytes_ += bytes;
  if (bytes_.size() > 2 * max_bytes_) bytes_.erase(0, bytes_.size() - max_bytes_);
}

std::string OutputTail::text() const { return readable(tail(bytes_, max_bytes_)); }

std::size_t OutputTail::dropped() const { return total_ - tail(bytes_, max_bytes_).size(); }

}  // namespace superagent::machine
