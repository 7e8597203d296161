#include "present/wording.hpp"

#include <fmt/core.h>

#include "present/input_line.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {

std::string label_of(const Ticket& ticket) {
  return fmt::format("{} ({})", ticket.id.str(), ticket.name);
}

std::string words_for(const Unpublished& work) {
  std::vector<std::string> parts;
  const auto add = [&](int count, const char* what) {
    if (count > 0) parts.push_back(fmt::format("{} {}{}", count, what, count == 1 ? "" : "s"));
  };
  add(work.commits, "unpublished commit");
  add(work.files, "uncommitted file");
  return join(parts, " and ");
}

std::string how_to_go_on(const Context& context, const Ticket& ticket) {
  const bool in_channel =
      context.catalog.has_channel(context.store.get<ThreadRecord>(ticket.thread).source);
  const std::string how = in_channel ? "To go on, mention me with the word `continue`."
                                     : "To go on, run `superagent retry " + ticket.id.str() + "`.";
  if (!ticket.launched || ticket.repository.empty()) return how;
  const auto days = context.settings.retention.work / 24h;
  return fmt::format("Unpublished work is kept for {} day{}. {}", days, days == 1 ? "" : "s", how);
}

std::string describe_kept_work(const Ticket& ticket) {
  const auto& kept = ticket.kept;
  if (ticket.open() || !kept || !kept->exists() || kept->until < ticket.updated_at) return {};
  return fmt::format(
      "{}, until {}",
      kept->as == KeptAs::folder ? "the whole workspace" : words_for({kept->commits, kept->files}),
      format_time(kept->until));
}

std::string notice_line(const std::string& id, const std::string& text) {
  return input_line({{"type", "notice"}, {"id", id}, {"text", text}});
}

std::string result_of(Json object) {
  const std::string text = string_at(object, "text");
  object.erase("text");
  return input_line(object) + (text.empty() ? "" : "\n" + text);
}

}  // namespace superagent::engine
