#pragma once

#include <functional>
#include <vector>

#include "core/attempt.hpp"

namespace superagent::engine {

using ReplyHandler = std::function<Next(const Result<ModelReply>&)>;
enum class Offer { tools, no_tools, only_cache };

// Asks the session's model. What is spent is counted even if nobody wants the reply any more.
void send_request(Context& context, const Attempt& attempt, const Session& session,
                  const std::vector<Message>& messages, const ReplyHandler& handle,
                  const Workspace* workspace = nullptr, Offer offer = Offer::tools);

// Ends a request that brought no step. The session asks again when it may.
void leave_due(Context& context, SessionId id);

// The same request would fail again.
inline bool is_rejection(const Error& error) {
  return error.kind == ErrorKind::too_large || error.kind == ErrorKind::permanent;
}

}  // namespace superagent::engine
