#pragma once

#include "superagent/adapters/chat/service.hpp"

namespace superagent::chat {

// The messages of `chat` since then, oldest first, with the replies in its recent threads and in
// `known_threads`.
void read_missed(Service& service, const std::string& chat, Time since,
                 const std::vector<std::string>& known_threads, const Done<Messages>& done);

template <class T>
std::optional<Error> error_of(const Result<T>& result) {
  return result ? std::nullopt : std::optional{result.error()};
}

}  // namespace superagent::chat
