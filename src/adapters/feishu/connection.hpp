#pragma once

#include "messages.hpp"
#include "superagent/adapters/chat/service.hpp"

namespace superagent::feishu {

// The long connection that `offer`, the `data` of Feishu's answer, describes.
chat::Endpoint endpoint_of(os::Loop& loop, const Json& offer, const Bot& bot);

}  // namespace superagent::feishu
