#include "superagent/adapters/skills/skills.hpp"

#include <fmt/core.h>
#include <yaml.h>

#include <map>
#include <memory>

#include "superagent/base/text.hpp"

namespace superagent::skills {
namespace {

constexpr std::size_t max_front_matter_bytes = 8 << 10;
constexpr std::size_t max_name_bytes = 64;
constexpr std::size_t max_description_bytes = 1024;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// From the file's first line, so that the parser's line numbers are the file's.
Result<std::string_view> front_matter_of(std::string_view file) {
  if (file.starts_with("\xEF\xBB\xBF")) file.remove_prefix(3);
  std::string_view rest = file;
  while (!rest.empty() && trim(rest.substr(0, rest.find('\n'))).empty()) take_line(rest);
  if (trim(take_line(rest)) != "---") {
    return refuse(
        "It has no front matter.",
        "Start it, in UTF-8, with `name` and `description` between two lines of \"---\".");
  }
  while (!rest.empty()) {
    const std::string_view matter = file.substr(0, file.size() - rest.size());
    if (matter.size() > max_front_matter_bytes) break;
    if (const auto line = take_line(rest); line.starts_with("---") && trim(line) == "---")
      return matter;
  }
  return refuse(
      fmt::format("Its front matter does not end within {} bytes.", max_front_matter_bytes),
      "End it with a line of \"---\".");
}

std::string text_of(const yaml_node_t& node) {
  if (node.type != YAML_SCALAR_NODE) return {};
  return {reinterpret_cast<const char*>(node.data.scalar.value), node.data.scalar.length};
}

// The plain values at the top, by key in lower case.
Result<std::map<std::string, std::string>> fields_of(const std::string& yaml) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parsing{&parser,
                                                                              yaml_parser_delete};
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(yaml.data()),
                               yaml.size());
  yaml_document_t document;
  if (yaml_parser_load(&parser, &document) == 0) {
    return refuse(fmt::format("It is not YAML at line {}: {}.", parser.problem_mark.line + 1,
                              parser.problem ? parser.problem : "out of memory"),
                  "A value that holds \": \" or starts with a sign needs quotes.");
  }
  const std::unique_ptr<yaml_document_t, decltype(&yaml_document_delete)> loaded{
      &document, yaml_document_delete};
  std::map<std::string, std::string> fields;
  const yaml_node_t* root = yaml_document_get_root_node(&document);
  if (root == nullptr || root->type != YAML_MAPPING_NODE) return fields;
  for (const auto* pair = root->data.mapping.pairs.start; pair != root->data.mapping.pairs.top;
       ++pair) {
    fields[lowercase(text_of(*yaml_document_get_node(&document, pair->key)))] =
        text_of(*yaml_document_get_node(&document, pair->value));
  }
  return fields;
}

}  // namespace

Result<> check_size(std::size_t bytes) {
  if (bytes <= max_file_bytes) return {};
  return refuse(fmt::format("It is over {} KB.", max_file_bytes >> 10),
                "Move details to other files in its folder.");
}

Result<std::optional<Skill>> read_skill(std::string_view file, const std::string& folder_name) {
  const auto matter = front_matter_of(file);
  if (!matter) return std::unexpected{matter.error()};
  auto fields = fields_of(valid_utf8(*matter));
  if (!fields) return std::unexpected{fields.error()};
  if (equal_ignoring_case((*fields)["disable-model-invocation"], "true")) return std::nullopt;
  const std::string_view name = trim((*fields)["name"]);
  Skill skill{first_words(name.empty() ? folder_name : name, max_name_bytes),
              first_words((*fields)["description"], max_description_bytes)};
  if (skill.description.empty())
    return refuse("It has no `description`.", "Say there what the skill does and when to use it.");
  return skill;
}

}  // namespace superagent::skills
