#include "interpolation.hpp"

#include <algorithm>
#include <cctype>

#include "superagent/base/text.hpp"

namespace superagent::devcontainer {
namespace {

constexpr int max_nesting = 10;
constexpr std::size_t max_inserted_bytes = std::size_t{1} << 20;

struct Source {
  Reading& reading;
  const Variables& known;
  std::size_t inserted = 0;
};

std::string take_name(std::string_view& text) {
  const auto end = std::ranges::find_if_not(
      text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  const std::string name{text.begin(), end};
  text.remove_prefix(name.size());
  return name;
}

bool skip(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

// Consumes `text`: all of it, or inside braces up to the closing one.
std::string take(Source& source, std::string_view& text, int depth) {
  auto& [reading, known, inserted] = source;
  std::string result;
  while (!text.empty() && !(depth > 0 && skip(text, '}'))) {
    if (!skip(text, '$')) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    const bool braced = depth < max_nesting && skip(text, '{');
    const auto name = take_name(text);
    if (name.empty() && !braced) {
      skip(text, '$');
      result += '$';
      continue;
    }
    const auto found = known.find(name);
    const auto value = found != known.end() ? std::string_view{found->second} : "";
    if ((inserted += value.size()) > max_inserted_bytes) {
      reading.fail("has variables that expand past 1 MB");
      text = {};
    }
    const bool is_set = braced && skip(text, ':') ? !value.empty() : found != known.end();
    const char choice = braced && !text.empty() ? text.front() : '}';
    if (choice != '}') text.remove_prefix(1);
    const auto other = braced ? take(source, text, depth + 1) : "";
    if (choice == '+') {
      result += is_set ? other : "";
    } else {
      result += is_set ? std::string{value} : choice == '-' ? other : "";
      if (!is_set && choice != '-') reading.leave_out("the host's variable " + name);
    }
  }
  return result;
}

}  // namespace

Variables variables_in(std::string_view text) {
  Variables variables;
  for (const auto& whole : split(text, '\n')) {
    auto line = trim(whole);
    if (line.starts_with("export ")) line.remove_prefix(7);
    const auto equals = line.find('=');
    if (line.starts_with('#') || equals == line.npos) continue;
    auto value = trim(line.substr(equals + 1));
    if (value.starts_with('"') || value.starts_with('\'')) {
      value = value.substr(1, value.find(value.front(), 1) - 1);
    } else {
      value = trim(value.substr(0, value.find(" #")));
    }
    variables[std::string{trim(line.substr(0, equals))}] = value;
  }
  return variables;
}

void interpolate(Reading& reading, Json& document, const Variables& known) {
  Source source{reading, known};
  change_strings(document, [&](std::string_view text) { return take(source, text, 0); });
}

}  // namespace superagent::devcontainer
