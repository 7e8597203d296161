#include "superagent/base/sse.hpp"

#include <algorithm>
#include <utility>

namespace superagent {

std::vector<SseEvent> SseReader::feed(std::string_view bytes) {
  std::vector<SseEvent> events;
  while (!bytes.empty()) {
    if (std::exchange(after_return_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
    const auto* end =
        std::ranges::find_if(bytes, [](char byte) { return byte == '\n' || byte == '\r'; });
    line_.append(bytes.begin(), end);
    if (end == bytes.end()) break;
    after_return_ = *end == '\r';
    bytes = {end + 1, bytes.end()};
    take_line(line_, events);
    line_.clear();
  }
  return events;
}

void SseReader::take_line(std::string_view line, std::vector<SseEvent>& events) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.empty()) {
    SseEvent event = std::exchange(event_, {});
    if (event.data.empty()) return;
    event.data.pop_back();
    events.push_back(std::move(event));
    return;
  }
  const auto field = line.substr(0, line.find(':'));
  auto value = line.substr(std::min(field.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (field == "event") event_.name = value;
  if (field == "data") event_.data.append(value).push_back('\n');
}

}  // namespace superagent
