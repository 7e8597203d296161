#pragma once

#include <string>
#include <string_view>

// A pull request's text: the worker's words, a hidden record of what we wrote, and the daemon's
// footer. People may edit all three, and only what the record shows to be ours is ever replaced.
namespace superagent::github {

struct Description {
  std::string body;
  bool kept_words = false;  // The worker's new words are not in it.
  bool has_edits = false;   // It is not what a new pull request would get.
};

std::string describe(std::string_view words, std::string_view footer);
Description describe_again(std::string_view body, std::string_view words, std::string_view footer);
// `body` with one more line in its footer. One that a person has removed does not come back.
std::string with_footer_line(const std::string& body, const std::string& line);

}  // namespace superagent::github
