#include "sessions/window.hpp"

#include <algorithm>

namespace superagent::engine {
namespace {

constexpr std::int64_t least_room = 300;

std::int64_t window_of(const Context& context, SessionRole role) {
  const Settings& settings = context.settings;
  return (role == SessionRole::router ? settings.router_model : settings.worker_model)
      .context_tokens;
}

}  // namespace

std::size_t inline_bytes(const Context& context, SessionRole role) {
  const std::int64_t most = role == SessionRole::router ? 6'000 : 24'000;
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(window_of(context, role) / 6, 1'000, most));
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

// Some servers report no usage, or count only what they did not cut off.
std::int64_t request_tokens(const Session& session) {
  return std::max(session.tokens, session.bytes * 2 / 7);
}

bool must_compact(const Context& context, const Session& session, std::size_t added_bytes) {
  std::int64_t window = window_of(context, session.role);
  if (session.window > 0) window = std::min(window, session.window);
  // The rest is for the reply and its results, which the request for a summary must also hold.
  return request_tokens(session) + tokens_in(added_bytes) > window * 7 / 10;
}

}  // namespace superagent::engine
