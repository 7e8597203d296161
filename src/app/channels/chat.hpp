#pragma once

#include "channels/channels.hpp"
#include "superagent/adapters/chat/chat.hpp"

// What the sections of chat services share.
namespace superagent::app {

// Takes what `normalise` makes an id of, if that starts with one of `prefixes`.
Spelling id_spelling(std::vector<std::string> prefixes, std::string remedy,
                     std::string (*normalise)(std::string_view));

Type<Duration> ping_seconds();
inline constexpr std::string_view ping_doc =
    "A connection that is silent for this long is pinged, and after as long again replaced.";

// `options` with what comes from the rest of the config.
chat::Options completed(chat::Options options, const Wiring& wiring);

}  // namespace superagent::app
