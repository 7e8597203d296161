#include "present/describe_change.hpp"

#include <algorithm>
#include <ranges>

#include "core/queries.hpp"
#include "present/describe.hpp"
#include "present/input_line.hpp"
#include "present/room.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

// The newest get room first.
Json later_words(const std::vector<Input>& inputs, std::size_t room) {
  Json words = Json::array();
  for (const Input& input : inputs | std::views::drop(1) | std::views::reverse) {
    if (input.line.size() > room) continue;
    room -= input.line.size();
    words.insert(words.begin(), parse_json(input.line));
  }
  return words;
}

// The largest files go first, since those are the generated ones.
std::string diff_within(const Change& change, std::size_t room,
                        std::vector<std::string>& left_out) {
  std::vector<const FileDiff*> by_size;
  for (const FileDiff& file : change.files) by_size.push_back(&file);
  std::ranges::stable_sort(by_size, {}, [](const FileDiff* file) { return file->patch.size(); });
  std::erase_if(by_size, [&](const FileDiff* file) {
    const bool fits = file->patch.size() <= room;
    if (fits) {
      room -= file->patch.size();
    } else {
      left_out.push_back(file->path);
    }
    return !fits;
  });
  std::ranges::sort(by_size);
  std::string diff;
  for (const FileDiff* file : by_size) diff += file->patch;
  return diff;
}

}  // namespace

ShownChange describe_change(Context& context, const Ticket& ticket, JobId review,
                            const Publication& publication, const Change& change,
                            const std::vector<std::string>& earlier_findings) {
  const std::size_t room = inline_bytes(context, SessionRole::reviewer);
  const auto inputs = read_inputs(context, ticket.session);
  const Json mandate = parse_json(inputs.at(0).line);
  Json line{{"type", "change"},
            {"id", review.str()},
            {"goal", string_at(mandate, "text")},
            {"title", publication.title},
            {"text", head_and_tail(publication.body, room)},
            {"tests", publication.evidence}};
  for (const char* key : {"request", "thread", "operator_instructions", "memories"}) {
    if (mandate.contains(key)) line[key] = mandate[key];
  }
  put(line, "base", change.base);
  if (const Json words = later_words(inputs, room); !words.empty()) line["later_words"] = words;
  if (!earlier_findings.empty()) line["earlier_findings"] = earlier_findings;

  ShownChange shown;
  line["diff"] =
      diff_within(change, 2 * step_bytes(context, SessionRole::reviewer), shown.left_out);
  put(line, "left_out_of_diff", clip(join(shown.left_out, " "), room));
  shown.line = input_line(line);
  return shown;
}

}  // namespace superagent::engine
