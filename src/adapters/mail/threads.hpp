#pragma once

#include <optional>

#include "compose.hpp"
#include "office.hpp"

// Each thread has one other party. Quoting its headers gets anybody else a thread of their own.
namespace superagent::mail {

// The same for each copy of a letter, and never that of another sender's.
std::string key_of(const Office& office, const Letter& letter);

// The letter's trigger, and how to answer in its thread.
Delivery delivery_of(const Office& office, const Letter& letter, const Arrival& arrival,
                     const std::optional<calendar::Invitation>& invitation);

// One that we start.
Thread thread_to(const std::string& address, const Thread& topic);

// The mail for `post`. It is `automatic` only if it may be sent.
Result<Outgoing> outgoing_of(const Office& office, const Thread& thread, const Post& post);

}  // namespace superagent::mail
