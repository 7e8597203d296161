#pragma once

// Makes the pieces of a stored history acceptable to a provider that did not write them. Each
// result depends only on what came before, so one request stays a prefix of the next.

#include <string>
#include <string_view>
#include <unordered_map>

#include "superagent/domain/message.hpp"

namespace superagent::llm {

// Several providers refuse a message or block without text.
inline constexpr std::string_view no_text = "[no text]";

// The text of a user or tool message, noting its images if they cannot be sent.
std::string text_of(const Message& message, bool takes_images);
std::string data_url(const Image& image);

bool is_json_object(std::string_view text);
std::string acceptable_name(const ToolCall& call);
// Always a JSON object. Anything else that the model wrote is wrapped in one.
std::string acceptable_arguments(const ToolCall& call);

struct IdRule {
  std::size_t min_bytes = 1;
  std::size_t max_bytes = 64;
  std::string_view punctuation = "_-";  // Allowed besides letters and digits.
  bool unique = true;                   // In the whole history.
};

// Holds views of the ids that it is given.
class CallIds {
 public:
  explicit CallIds(IdRule rule) : rule_{rule} {}

  std::string of_call(std::string_view id) { return spell(id, ++uses_[id]); }
  std::string of_result(std::string_view id) { return spell(id, uses_[id]); }

 private:
  std::string spell(std::string_view id, std::size_t use) const;

  IdRule rule_;
  std::unordered_map<std::string_view, std::size_t> uses_;
};

}  // namespace superagent::llm
