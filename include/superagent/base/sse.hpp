#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace superagent {

struct SseEvent {
  std::string name;
  std::string data;
  bool operator==(const SseEvent&) const = default;
};

// Server-sent events from bytes that arrive in any pieces.
class SseReader {
 public:
  std::vector<SseEvent> feed(std::string_view bytes);
  // The last event, which some servers leave unterminated.
  std::vector<SseEvent> finish() { return feed("\n\n"); }
  std::size_t buffered() const { return line_.size() + event_.data.size(); }

 private:
  void take_line(std::string_view line, std::vector<SseEvent>& events);

  std::string line_;
  SseEvent event_;
  bool after_return_ = false;
};

}  // namespace superagent
