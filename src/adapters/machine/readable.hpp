#pragma once

#include <string>
#include <string_view>

namespace superagent::machine {

// Turns a program's output, piece by piece, into the text that a terminal would leave on screen:
// valid UTF-8 without escape sequences, and of a line rewritten with \r its last state.
class ReadableText {
 public:
  // The text that can no longer change.
  std::string feed(std::string_view bytes);
  // The rest, as it stands.
  std::string unfinished() const;

 private:
  enum class State { text, escape, control_sequence, command_string };

  void take_plain(std::string_view bytes);
  void take_control(char byte);
  void take_escaped(char byte);

  State state_ = State::text;
  bool returned_ = false;  // After \r: more text replaces the line.
  std::string settled_;
  std::string line_;
};

std::string readable(std::string_view bytes);

// The end of an output of any length.
class OutputTail {
 public:
  explicit OutputTail(std::size_t max_bytes) : max_bytes_{max_bytes} {}

  void append(std::string_view bytes);
  std::string text() const;
  bool empty() const { return bytes_.empty(); }
  // How many bytes came before what `text` is made from.
  std::size_t dropped() const;

 private:
  std::size_t max_bytes_;
  std::size_t total_ = 0;
  std::string bytes_;
};

}  // namespace superagent::machine
