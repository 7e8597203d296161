#include <algorithm>

#include "reading.hpp"
#include "superagent/base/text.hpp"

namespace superagent::devcontainer {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t max_inputs = 200;

// Each instruction's words.
std::vector<Words> instructions_in(std::string_view text) {
  std::vector<Words> instructions;
  std::string joined;
  for (const auto& whole : split(text, '\n')) {
    const auto line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    joined += line;
    if (joined.ends_with('\\')) {
      joined.back() = ' ';
      continue;
    }
    instructions.push_back(split(first_words(joined, joined.size()), ' '));
    joined.clear();
  }
  return instructions;
}

// Paths from the context. In any doubt, all of it.
Words sources_of(Words words) {
  const auto has = [&](auto fits) { return std::ranges::any_of(words, fits); };
  const auto name = words.empty() ? "" : lowercase(words.front());
  if (name == "run") {
    const auto binds = [](const std::string& word) {
      return word.starts_with("--mount=") && !word.contains("type=cache") &&
             !word.contains("from=");
    };
    return has(binds) ? Words{"."} : Words{};
  }
  if ((name != "copy" && name != "add") ||
      has([](const std::string& word) { return word.starts_with("--from="); })) {
    return {};
  }
  std::erase_if(words, [](const auto& word) { return word.starts_with("--"); });
  const auto is_unclear = [](const std::string& word) {
    return word.find_first_of("$\"'[\\") != word.npos;
  };
  if (words.size() < 3 || std::any_of(words.begin(), words.end() - 1, is_unclear)) return {"."};
  return {words.begin() + 1, words.end() - 1};
}

}  // namespace

Words inputs_of(const Image& image, std::string_view dockerfile) {
  Words sources{".dockerignore", ".containerignore"};
  for (auto& words : instructions_in(dockerfile)) {
    std::ranges::copy(sources_of(std::move(words)), std::back_inserter(sources));
  }
  if (sources.size() > max_inputs) return {image.context};
  Words paths;
  for (const auto& source : sources) {
    auto path = path_in(image.context, "./" + source).value_or(image.context);
    // With a wildcard, git would not look into a folder that matches.
    paths.push_back(path.contains('?') || path.contains('*') ? path + "*" : path);
  }
  return paths;
}

}  // namespace superagent::devcontainer
