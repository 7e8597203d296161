#include "dialect.hpp"

#include <utility>

#include "superagent/base/text.hpp"

namespace superagent::llm {

const Dialect& dialect_of(Api api) {
  static constexpr Dialect chat{"openai-chat", "/chat/completions", write_chat_request,
                                make_chat_reader};
  static constexpr Dialect responses{"openai-responses", "/responses", write_responses_request,
                                     make_responses_reader};
  static constexpr Dialect anthropic{"anthropic", "/v1/messages", write_anthropic_request,
                                     make_anthropic_reader};
  switch (api) {
    case Api::openai_chat:
      return chat;
    case Api::openai_responses:
      return responses;
    case Api::anthropic:
      return anthropic;
  }
  std::unreachable();
}

std::string request_body(const Prompt& prompt) {
  BodyWriter body;
  body.object([&] {
    body.text("model", prompt.options.name);
    body.json("stream", "true");
    dialect_of(prompt.options.api).write_request(body, prompt);
  });
  return body.take();
}

void write_tool(BodyWriter& body, const ToolSpec& tool, std::string_view schema_key) {
  body.text("name", tool.name);
  body.text("description", tool.description);
  body.json(schema_key, tool.parameters);
}

bool is_named(const Options& options, std::string_view word) {
  return lowercase(options.name + " " + options.base_url).contains(word);
}

}  // namespace superagent::llm
