#include "files.hpp"

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include "superagent/base/async.hpp"
#include "superagent/domain/attachments.hpp"

namespace superagent::chat {
namespace {

constexpr std::size_t max_files = 6;
constexpr std::size_t text_bytes = 100'000;

}  // namespace

void add_files(Service& service, const Rooms& rooms, const Trigger& request,
               const Messages& messages, Brief brief, const Done<Brief>& done) {
  std::vector<const Message*> latest_first;
  for (const Message& message : messages | std::views::reverse) latest_first.push_back(&message);
  std::ranges::stable_partition(latest_first, [&](auto* one) { return one->id == request.item; });
  const auto result = std::make_shared<Brief>(std::move(brief));
  std::vector<Step> steps;
  for (const Message* message : latest_first) {
    const Note note = rooms.note_of(*message);
    const bool of_request = message->id == request.item;
    if (note.role != Role::allowed || !(of_request || request.standing)) continue;
    for (const File& file : message->files) {
      if (steps.size() == max_files) break;
      steps.emplace_back([=, &service](const Done<>& added) {
        const auto add = [=](const Result<std::string>& bytes) {
          if (bytes) {
            attach(*result, {file.name, note}, of_request, *bytes, text_bytes);
          } else {
            result->attachments.push_back({file.name, note});
            result->attachments.back().note.text = "(Not read: " + bytes.error().message() + ")";
          }
          added({});
        };
        if (std::cmp_greater(file.size, max_attachment_bytes))
          return add(refuse("It is over 25 MB."));
        service.download(note.item, file, max_attachment_bytes, add);
      });
    }
  }
  in_turn(std::move(steps), then(done, [=] { done(std::move(*result)); }));
}

}  // namespace superagent::chat
