#include "instruction_formats.hpp"

#include <cmark-gfm.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

#include "superagent/adapters/markup/document.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_globs = 100;
constexpr std::size_t max_glob_bytes = 300;
constexpr std::size_t max_occasion_bytes = 300;

using Strings = std::vector<std::string>;

std::string_view front_matter_of(std::string_view text) {
  if (trim(text.substr(0, text.find('\n'))) != "---") return {};
  const auto end = text.find("\n---");
  return end == text.npos ? "" : text.substr(0, std::min(text.find('\n', end + 1), text.size()));
}

// Each key's lines. No YAML parser will do: `globs: *.ts` is usual in these files, and is no YAML.
std::map<std::string, Strings> fields_of(std::string_view text) {
  std::map<std::string, Strings> fields;
  std::string key;
  for (const std::string& whole : split(front_matter_of(text), '\n')) {
    std::string_view line = std::string_view{whole}.substr(0, whole.find(" #"));
    if (line.starts_with("---") || line.starts_with('#')) continue;
    if (line.contains(':') && !std::string_view{" \t-"}.contains(line.front())) {
      key = line.substr(0, line.find(':'));
      line.remove_prefix(key.size() + 1);
    }
    line = trim(line);
    if (line.starts_with("- ")) line.remove_prefix(2);
    // These begin a text of several lines.
    if (line.find_first_not_of("|>-") != line.npos) fields[key].emplace_back(line);
  }
  return fields;
}

// Split at the commas outside braces, and without quotes.
Strings items_of(std::string_view list) {
  Strings items{""};
  int depth = 0;
  for (const char sign : list) {
    depth += sign == '{' ? 1 : sign == '}' ? -1 : 0;
    if (sign == ',' && depth == 0) {
      items.emplace_back();
    } else if (sign != '"' && sign != '\'') {
      items.back() += sign;
    }
  }
  return items;
}

// Adds "a.c" and "a.h" for "a.{c,h}". `steps` bounds the work.
void expand(const std::string& pattern, Strings& patterns, std::size_t& steps) {
  if (steps == 0) return;
  --steps;
  const auto close = pattern.find('}');
  const auto open = pattern.rfind('{', close);
  if (close == pattern.npos || open == pattern.npos) return patterns.push_back(pattern);
  for (const std::string& choice : items_of(pattern.substr(open + 1, close - open - 1)))
    expand(pattern.substr(0, open) + choice + pattern.substr(close + 1), patterns, steps);
}

// As in .gitignore, a pattern with no slash in it matches at any depth.
Strings globs_of(const Strings& lines, const std::string& folder) {
  std::string list = join(lines, ",");
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  Strings patterns;
  std::size_t steps = 2 * max_globs;
  for (const std::string& item : items_of(list)) {
    if (item.size() <= max_glob_bytes) expand(std::string{trim(item)}, patterns, steps);
  }
  Strings globs;
  for (std::string_view pattern : patterns) {
    if (pattern.empty() || pattern.starts_with('!') || globs.size() == max_globs) continue;
    const bool is_anchored = pattern.find('/') < pattern.size() - 1;
    if (pattern.starts_with("./")) pattern.remove_prefix(1);
    if (pattern.starts_with('/')) pattern.remove_prefix(1);
    globs.push_back(folder + (is_anchored ? "" : "**/") + std::string{pattern});
  }
  return globs;
}

// With its slash, or empty for the root. A tool's own folder counts as the one that holds it.
std::string folder_of(const std::string& path) {
  const std::string rooted = "/" + path;
  return path.substr(0, std::min({rooted.find("/.claude/"), rooted.find("/.cursor/"),
                                  rooted.find("/.github/"), rooted.rfind('/')}));
}

bool matches_all(const std::string& glob) {
  return glob.starts_with("**") && glob.find_first_not_of("*/") == glob.npos;
}

}  // namespace

Strings instruction_pathspecs() {
  // Below the root, agents.md is likelier to be a page about agents.
  return {":(glob,icase)AGENTS.md",
          ":(glob,icase)CLAUDE.md",
          ":(glob)**/AGENTS.md",
          ":(glob)**/CLAUDE.md",
          ":(glob)**/.claude/rules/**/*.md",
          ":(glob)**/.cursor/rules/**/*.mdc",
          ":(glob)**/.cursorrules",
          ":(glob).github/copilot-instructions.md",
          ":(glob).github/instructions/**/*.instructions.md"};
}

std::optional<Rule> read_rule(const std::string& path, std::string_view text) {
  auto fields = fields_of(text);
  const auto value = [&](const char* key) { return join(fields[key], " "); };
  const bool is_cursors = path.ends_with(".mdc");
  const bool is_copilots = path.starts_with(".github/instructions/");
  if (is_copilots && value("excludeAgent").contains("coding-agent")) return {};

  const std::string name = path.substr(path.rfind('/') + 1);
  // .github/AGENTS.md is about that folder, as any other is.
  const std::string folder =
      name == "AGENTS.md" ? path.substr(0, path.size() - name.size()) : folder_of(path);
  const bool always = value("alwaysApply").contains("true");
  Rule rule;
  if (!always)
    rule.globs = globs_of(fields[is_cursors ? "globs" : is_copilots ? "applyTo" : "paths"], folder);
  if (rule.globs.empty() && !always && (is_cursors || is_copilots)) {
    rule.occasion = first_words(value("description"), max_occasion_bytes);
    if (rule.occasion.find_first_not_of("\"'") == rule.occasion.npos) return {};
  }
  if (rule.globs.empty()) rule.globs = {folder + "**"};
  if (std::ranges::any_of(rule.globs, matches_all)) rule.globs.clear();
  return rule;
}

std::string_view body_of(std::string_view text) {
  return trim(text.substr(front_matter_of(text).size()));
}

Imports imports_of(const std::string& path, std::string_view body) {
  if (!body.contains('@')) return {};
  const markup::Document document = markup::parse(body);
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk{cmark_iter_new(document.get()),
                                                                     cmark_iter_free};
  std::string prose;
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    prose += cmark_node_get_type(node) == CMARK_NODE_TEXT ? cmark_node_get_literal(node) : " ";
  }
  Imports imports;
  for (std::string word : split(markup::as_written(prose), ' ')) {
    word.erase(0, word.find_first_not_of('('));
    word.erase(word.find_last_not_of(".,;:)") + 1);
    if (!word.starts_with('@') || word.find_first_of("\r\n") != word.npos) continue;
    const std::string target =
        (std::filesystem::path{path}.parent_path() / word.substr(1)).lexically_normal();
    // git would take a leading dot for the working folder, of which a mirror has none.
    const bool is_inside = !target.starts_with('/') && !(target + "/").starts_with("../") &&
                           !(target + "/").starts_with("./");
    if (is_inside && !target.empty()) imports.paths.push_back(target);
  }
  imports.is_all = std::ranges::all_of(split(first_words(body, body.size()), ' '),
                                       [](const auto& word) { return word.starts_with('@'); });
  return imports;
}

}  // namespace superagent::git
