#pragma once

// Synthetic replies in the providers' formats, and shorthands for histories.

#include <fmt/core.h>

#include "decoder.hpp"
#include "superagent/base/json.hpp"

namespace superagent::llm {

inline std::string event(std::string_view data) { return fmt::format("data: {}\n\n", data); }

inline std::string chunk(std::string_view delta, std::string_view finish_reason = "") {
  return event(fmt::format(R"({{"choices":[{{"index":0,"delta":{},"finish_reason":{}}}]}})", delta,
                           finish_reason.empty() ? "null" : dump_json(finish_reason)));
}

inline std::string chat_says(std::string_view text) {
  return chunk(dump_json({{"content", text}}), "stop") + event("[DONE]");
}

// Thinking signed `signature`, then the text "ok".
inline std::string anthropic_thinks(std::string_view signature) {
  const Json content{{{"type", "thinking"}, {"thinking", ""}, {"signature", signature}},
                     {{"type", "text"}, {"text", "ok"}}};
  return dump_json({{"type", "message"}, {"content", content}, {"stop_reason", "end_turn"}});
}

inline Error interrupted() { return {ErrorKind::uncertain, "interrupted"}; }

inline Result<ModelReply> decode(const Options& options, std::string_view bytes, int status = 200,
                                 std::size_t piece_bytes = std::string::npos) {
  Decoder decoder{options, Replay::as_given};
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, piece_bytes);
    decoder.feed(status, piece);
    bytes.remove_prefix(piece.size());
  }
  return decoder.finish(status, interrupted());
}

inline Message user(std::string text) { return {.text = std::move(text)}; }

inline Message assistant(std::string text, std::vector<ToolCall> calls = {}) {
  return {.speaker = Speaker::assistant, .text = std::move(text), .calls = std::move(calls)};
}

inline Message tool(std::string call_id, std::string text) {
  return {.speaker = Speaker::tool, .text = std::move(text), .call_id = std::move(call_id)};
}

inline std::string body_for(const Options& options, const std::vector<Message>& messages,
                            Replay replay = Replay::as_given) {
  const ToolSpec read{"read", "Reads.", R"({"type":"object"})"};
  return request_body({options, {}, {"Be brief.", {&read, 1}, messages}, replay});
}

inline Json history_for(const Options& options, const std::vector<Message>& messages,
                        Replay replay = Replay::as_given) {
  return Json::parse(body_for(options, messages, replay))
      .at(options.api == Api::openai_responses ? "input" : "messages");
}

}  // namespace superagent::llm
