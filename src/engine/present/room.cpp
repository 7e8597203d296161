#include "present/room.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/engine/operator.hpp"

namespace superagent::engine {
namespace {

constexpr std::int64_t least_room = 300;

// One batch of inputs, for the smaller of the models.
std::size_t max_message_bytes(const Settings& settings) {
  return static_cast<std::size_t>(
      std::min<std::int64_t>({settings.router_model.context_tokens / 2,
                              settings.worker_model.context_tokens / 2, 32'000}));
}

}  // namespace

std::int64_t window_of(const Context& context, SessionRole role) {
  const Settings& settings = context.settings;
  if (role == SessionRole::router) return settings.router_model.context_tokens;
  if (role == SessionRole::reviewer)
    return settings.reviewer_model.value_or(settings.worker_model).context_tokens;
  std::int64_t least = settings.worker_model.context_tokens;
  for (const auto& [name, traits] : settings.named_models)
    least = std::min(least, traits.context_tokens);
  return least;
}

std::size_t inline_bytes(const Context& context, SessionRole role) {
  const std::int64_t most = role == SessionRole::router ? 6'000 : 24'000;
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(window_of(context, role) / 6, 1'000, most));
}

std::size_t inline_bytes(const Context& context, SessionRole role, const TriggerRecord& trigger) {
  const std::size_t size = trigger.text.size();
  const bool whole = trigger.is_explicit() && size <= max_message_bytes(context.settings);
  return std::max(inline_bytes(context, role), whole ? size : 0);
}

std::size_t step_bytes(const Context& context, SessionRole role) {
  return static_cast<std::size_t>(std::min<std::int64_t>(window_of(context, role) / 2, 200'000));
}

std::size_t room_left(const Context& context, const Session& session) {
  const auto left =
      static_cast<std::int64_t>(step_bytes(context, session.role)) - session.step_bytes;
  return std::min(inline_bytes(context, session.role),
                  static_cast<std::size_t>(std::max(left, least_room)));
}

}  // namespace superagent::engine

superagent::Result<> superagent::check_length(const Settings& settings, std::string_view text) {
  const std::size_t most = engine::max_message_bytes(settings);
  if (text.size() <= most) return {};
  return refuse(fmt::format("The text has {} bytes, and a note or message holds at most {}.",
                            text.size(), most),
                "Nothing was sent. Shorten it, or send it in parts.");
}
