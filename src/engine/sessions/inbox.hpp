#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

namespace superagent::engine {

void add_input(Context& context, Input input);

void add_notice(Context& context, SessionId session, const std::string& id, const std::string& text,
                bool wakes);

// The oldest unread inputs, as many as one request should take.
std::vector<Input> next_batch(Context& context, const Session& session);
// Moves them into the history, with any instructions that are due. Those that are owed an answer
// stay open.
void read_batch(Context& context, const Session& session, const std::vector<Input>& batch);

// Whether someone's words, rather than a job's result or a notice, wait to be read.
bool has_unread_words(Context& context, SessionId session);

void set_state(Context& context, InputId id, InputState state);

// Adds to the history and to its estimated size.
// What a message takes of a window, as bytes of text.
std::size_t weight_of(const Message& message);
MessageId append(Context& context, SessionId session, Message message);

}  // namespace superagent::engine
