#include "sessions/inbox.hpp"

#include <algorithm>

#include "present/instructions.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "sessions/rejections.hpp"
#include "sessions/window.hpp"
#include "superagent/base/json.hpp"

namespace superagent::engine {
namespace {

// At 3.9 s a request, the Router then keeps up with 400 requests a minute and their reports.
constexpr int max_batch = 80;
constexpr int max_quiet_notices = 30;
constexpr std::size_t max_batch_images = 4;
// Providers bill by pixels, and scale a large image down to about this.
constexpr std::size_t image_bytes = 1600 * 3;
constexpr std::size_t framing_bytes = 30;

}  // namespace

std::size_t weight_of(const Message& message) {
  std::size_t bytes = framing_bytes + message.text.size() + message.reasoning.size() +
                      message.images.size() * image_bytes;
  for (const ToolCall& call : message.calls) {
    bytes += 2 * framing_bytes + call.name.size() + call.arguments.size();
  }
  return bytes;
}

void add_input(Context& context, Input input) {
  context.store.insert(input);
  if (input.wakes) {
    context.dirty.insert(input.session);
  } else {
    context.store.trim_notices(input.session, max_quiet_notices);
  }
}

void add_notice(Context& context, SessionId session, const std::string& id, const std::string& text,
                bool wakes) {
  add_input(context, {.session = session, .wakes = wakes, .line = notice_line(id, text)});
}

std::vector<Input> next_batch(Context& context, const Session& session) {
  auto batch = context.store.inputs(session.id, InputState::unread, max_batch);
  std::size_t bytes = 0;
  bool has_waking = false;
  const auto surplus = std::ranges::find_if(batch, [&](const Input& input) {
    bytes += input.line.size();
    if (has_waking && bytes > step_bytes(context, session.role)) return true;
    has_waking |= input.wakes;
    return false;
  });
  batch.erase(surplus, batch.end());
  keep_batch_limits(context, session.id, batch);
  std::ranges::sort(batch, {}, &Input::id);
  return batch;
}

void read_batch(Context& context, const Session& session, const std::vector<Input>& batch) {
  const std::string instructions = take_due_instructions(context, session.id);
  if (batch.empty() && instructions.empty()) return;
  Message message;
  for (const Input& input : batch) {
    message.text.append(message.text.empty() ? "" : "\n").append(input.line);
    for (const Image& image : input.images) {
      if (message.images.size() < max_batch_images) message.images.push_back(image);
    }
    if (input.kind >= InputKind::job) {
      context.store.erase<Input>(input.id);
    } else {
      set_state(context, input.id, InputState::open);
    }
  }
  if (!instructions.empty()) message.text.append(batch.empty() ? "" : "\n").append(instructions);
  append(context, session.id, std::move(message));
}

bool has_unread_words(Context& context, SessionId session) {
  return std::ranges::any_of(
      context.store.inputs(session, InputState::unread), [](const Input& input) {
        return input.wakes && (input.kind == InputKind::trigger || input.kind == InputKind::note);
      });
}

void set_state(Context& context, InputId id, InputState state) {
  context.change<Input>(id, [&](Input& input) { input.state = state; });
}

MessageId append(Context& context, SessionId session, Message message) {
  const std::size_t bytes = weight_of(message);
  MessageRecord record{.session = session,
                       .speaker = message.speaker,
                       .call_id = std::move(message.call_id),
                       .calls = std::move(message.calls),
                       .text = std::move(message.text),
                       .reasoning = std::move(message.reasoning),
                       .images = std::move(message.images),
                       .at = context.now()};
  context.store.insert(record);
  context.change<Session>(session, [&](Session& stored) {
    stored.tokens += tokens_in(bytes);
    stored.bytes += static_cast<std::int64_t>(bytes);
  });
  return record.id;
}

}  // namespace superagent::engine
