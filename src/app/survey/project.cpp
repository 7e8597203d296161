#include "project.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <sstream>

#include "superagent/adapters/devcontainer/documents.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::survey {
namespace {

constexpr std::uintmax_t max_file_bytes = 32 << 20;
// std::regex recurses for each character.
constexpr std::size_t max_line_bytes = 1000;

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::file_size(file, error) > max_file_bytes || error) return {};
  std::ostringstream content;
  content << std::ifstream{file}.rdbuf();
  auto text = std::move(content).str();
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::erase(text, '\r');
  return text;
}

Json read_toml(const std::filesystem::path& file) {
  try {
    std::ostringstream json;
    json << toml::json_formatter{toml::parse(read_text(file))};
    return parse_json(json.str());
  } catch (const toml::parse_error&) {
    return {};
  }
}

Json read_yaml(const std::filesystem::path& file) {
  return devcontainer::parse_yaml(read_text(file)).value_or(Json{});
}

Words names_in(const std::filesystem::path& folder) {
  Words names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator{folder, missing}) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Words find_all(std::string_view text, const char* pattern) {
  const std::regex expression{pattern, std::regex::icase};
  Words found;
  for (const auto& line : split(text, '\n')) {
    const auto end = line.begin() + std::ssize(head(line, max_line_bytes));
    found.insert(found.end(), std::sregex_token_iterator{line.begin(), end, expression, 1}, {});
  }
  return found;
}

std::string find_first(std::string_view text, const char* pattern) {
  const auto found = find_all(text, pattern);
  return found.empty() ? "" : found.front();
}

bool Project::has(const std::string& name) const {
  std::error_code ignored;
  return std::filesystem::exists(path(name), ignored);
}

}  // namespace superagent::survey
