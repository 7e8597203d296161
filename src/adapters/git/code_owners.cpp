#include "code_owners.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "superagent/base/text.hpp"
#include "superagent/domain/globs.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_files = 200;
constexpr std::size_t max_rules = 5000;

struct Rule {
  std::string glob;
  bool is_shallow = false;  // "docs/*" leaves out the folders below docs.
  std::vector<std::string> owners;

  bool covers(const std::string& path) const {
    return glob_matches(glob, path) && !(is_shallow && glob_matches(glob + "/*", path));
  }
};

// Last first, which is the order in which they count.
std::vector<Rule> rules_in(std::string_view text) {
  std::vector<Rule> rules;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (std::string line : split(text, '\n')) {
    boost::replace_all(line, "\\ ", "?");
    const auto words = split(first_words(line.substr(0, line.find('#')), line.size()), ' ');
    if (words.empty() || rules.size() == max_rules) continue;
    const std::string& pattern = words.front();
    const bool is_anchored = pattern.find('/') < pattern.size() - 1;
    Rule rule{(is_anchored ? "" : "**/") + pattern + (pattern.ends_with('/') ? "*" : ""),
              pattern.ends_with("/*")};
    for (const std::string& owner : words | std::views::drop(1)) {
      if (owner.starts_with('@')) rule.owners.push_back(owner.substr(1));
    }
    rules.push_back(std::move(rule));
  }
  std::ranges::reverse(rules);
  return rules;
}

}  // namespace

std::vector<std::string> owners_of(std::string_view rules, const std::vector<FileDiff>& files) {
  const auto all = rules_in(rules);
  std::vector<std::string> owners;
  for (const FileDiff& file : files | std::views::take(max_files)) {
    const auto rule = std::ranges::find_if(all, [&](auto& one) { return one.covers(file.path); });
    if (rule == all.end()) continue;
    for (const std::string& owner : rule->owners) {
      if (std::ranges::count(owners, owner) == 0) owners.push_back(owner);
    }
  }
  return owners;
}

}  // namespace superagent::git
