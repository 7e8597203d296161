#include "config/node.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

constexpr int max_depth = 32;
// The parser recurses once for each part of a dotted key, with no limit of its own.
constexpr std::ptrdiff_t max_dots_per_line = 2000;

Result<> check_dots(std::string_view text, Node root) {
  std::ptrdiff_t dots = 0;
  for (const char byte : text) {
    if (byte == '\n') ++root.line, dots = 0;
    if (byte == '.' && ++dots > max_dots_per_line) {
      return root.reject("This line is too long.", "Split it.");
    }
  }
  return {};
}

Result<> fill(Node& node, const toml::node& source, int depth);

Result<> add_child(Node& parent, std::string_view key, const toml::node& source, int depth) {
  const std::string name = key.find_first_of("/. ") == key.npos ? std::string{key} : in_quotes(key);
  parent.children.push_back({
      .file = parent.file,
      .line = static_cast<int>(source.source().begin.line),
      .key = std::string{key},
      .path = parent.path + (parent.path.empty() || key.empty() ? "" : ".") + name,
  });
  return fill(parent.children.back(), source, depth + 1);
}

Result<> fill(Node& node, const toml::node& source, int depth) {
  if (depth > max_depth) return node.reject("This is nested too deeply.", "Flatten it.");
  if (const auto* table = source.as_table()) {
    for (const auto& [key, value] : *table) {
      if (auto added = add_child(node, key.str(), value, depth); !added) return added;
    }
    std::ranges::sort(node.children, {}, &Node::line);
  } else if (const auto* list = source.as_array()) {
    node.kind = NodeKind::list;
    for (const auto& value : *list) {
      if (auto added = add_child(node, "", value, depth); !added) return added;
    }
  } else if (const auto* text = source.as_string()) {
    node.kind = NodeKind::text;
    node.text = text->get();
  } else if (const auto* integer = source.as_integer()) {
    node.kind = NodeKind::number;
    node.number = static_cast<double>(integer->get());
    node.text = std::to_string(integer->get());
  } else if (const auto* number = source.as_floating_point()) {
    node.kind = NodeKind::number;
    node.number = number->get();
    node.text = fmt::format("{}", node.number);
  } else if (const auto* flag = source.as_boolean()) {
    node.kind = NodeKind::boolean;
    node.text = flag->get() ? "true" : "false";
  } else {
    node.kind = NodeKind::date;
  }
  return {};
}

}  // namespace

const Node* Node::find(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::closest(std::initializer_list<std::string_view> keys) const {
  const Node* node = this;
  for (const auto wanted : keys) {
    const Node* child = node->find(wanted);
    if (!child) break;
    node = child;
  }
  return *node;
}

std::string Node::json() const {
  if (kind == NodeKind::text) return in_quotes(text);
  if (kind != NodeKind::list && kind != NodeKind::table) return text;
  std::vector<std::string> parts;
  for (const auto& child : children) {
    parts.push_back(kind == NodeKind::list ? child.json()
                                           : in_quotes(child.key) + ":" + child.json());
  }
  return kind == NodeKind::list ? "[" + join(parts, ",") + "]" : "{" + join(parts, ",") + "}";
}

std::string Node::place() const {
  return fmt::format("{}:{}{}{}", file, line, path.empty() ? "" : ": ", clip(path, 200));
}

std::unexpected<Error> Node::reject(std::string_view cause, std::string remedy) const {
  return refuse(fmt::format("{}: {}", place(), cause), std::move(remedy));
}

std::unexpected<Error> Node::reject(const Error& error) const {
  return reject(error.cause, error.remedy);
}

Result<Node> parse_toml(std::string_view text, const std::filesystem::path& file) {
  Node root{.file = file};
  if (auto checked = check_dots(text, root); !checked) return std::unexpected{checked.error()};
  try {
    if (auto filled = fill(root, toml::parse(text), 0); !filled) {
      return std::unexpected{filled.error()};
    }
  } catch (const toml::parse_error& error) {
    root.line = static_cast<int>(error.source().begin.line);
    return root.reject(fmt::format("{}.", error.description()),
                       "The file must be TOML in UTF-8, with text in straight double quotes.");
  }
  return root;
}

std::string in_quotes(std::string_view text) {
  std::ostringstream output;
  output << toml::json_formatter{toml::value<std::string>{std::string{text}},
                                 toml::format_flags::allow_unicode_strings};
  return output.str();
}

}  // namespace superagent::app
