#include "superagent/domain/branches.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <span>
#include <vector>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

using boost::replace_all;
using Words = std::vector<std::string>;

constexpr std::array rewriting_verbs{"rebase",     "squash", "amend",    "reword",   "fixup",
                                     "force-push", "变基",   "压缩提交", "合并提交", "强推"};
constexpr std::array everyday_verbs{"squash", "amend", "reword", "fixup"};
constexpr std::array negations{"not",     "no",   "never",    "without", "dont",  "cant",
                               "cannot",  "wont", "shouldnt", "mustnt",  "avoid", "instead",
                               "neither", "不",   "别",       "勿"};
// "I will fix it and rebase" asks for nothing.
constexpr std::array speakers{"i", "ill", "id", "im", "me", "we", "well"};
// What stands just before a verb that is a command.
constexpr std::array lead_ins{",",    "please", "pls",  "plz",  "you", "kindly", "just",
                              "also", "and",    "then", "now",  "so",  "or",     "git",
                              "请",   "帮我",   "帮忙", "麻烦", "并",  "然后"};
constexpr std::array two_word_lead_ins{"you to",  "free to", "needs a",   "do a",
                                       "you may", "you can", "you should"};

bool is_among(std::string_view word, std::span<const char* const> words) {
  return std::ranges::any_of(words, [&](const char* each) { return word == each; });
}

std::string without_html_comments(std::string_view text) {
  std::string kept;
  for (auto start = text.find("<!--"); start != text.npos; start = text.find("<!--")) {
    kept.append(text.substr(0, start));
    const auto end = text.find("-->", start);
    text = end == text.npos ? "" : text.substr(end + 3);
  }
  return kept.append(text);
}

// Less quotations, blocks of code, and a template's comments and checklist.
std::string own_lines(std::string_view text) {
  std::string kept;
  bool in_code = false;
  for (const auto& line : split(without_html_comments(text), '\n')) {
    const auto words = trim(line);
    const bool is_fence = words.starts_with("```") || words.starts_with("~~~");
    if (is_fence) in_code = !in_code;
    const bool is_task = words.size() > 4 && words[2] == '[' && words[4] == ']';
    if (is_fence || in_code || is_task || words.starts_with('>')) continue;
    kept.append(words).append("\n");
  }
  return kept;
}

std::vector<Words> sentences_of(std::string_view message) {
  std::string text = lowercase(own_lines(message));
  for (const char* mark : {". ", ".\n", "!", "?", ";", "。", "！", "？", "；"})
    replace_all(text, mark, "\n");
  for (const char* mark : {",", ":", "，", "：", " but "}) replace_all(text, mark, " , ");
  for (const char* mark : {"'", "’"}) replace_all(text, mark, "");
  for (const char* mark : {"\t", "`", "*", "(", ")", "- "}) replace_all(text, mark, " ");
  replace_all(text, "force push", "force-push");
  // Chinese has no spaces.
  for (const std::span<const char* const> words :
       std::initializer_list<std::span<const char* const>>{rewriting_verbs, negations, lead_ins}) {
    for (const std::string word : words) {
      if (static_cast<unsigned char>(word.front()) > 0x7f)
        replace_all(text, word, " " + word + " ");
    }
  }
  replace_all(text, "一下", " ");
  std::vector<Words> sentences;
  for (const auto& line : split(text, '\n')) sentences.push_back(split(line, ' '));
  return sentences;
}

// "Reword the error" and "squash this bug" are about the code.
bool is_about_history(const Words& sentence, std::size_t verb) {
  const auto has = [&](const char* stem) {
    return std::ranges::any_of(sentence, [&](const auto& word) { return word.starts_with(stem); });
  };
  if (!is_among(sentence[verb], everyday_verbs) || has("commit")) return true;
  if (sentence[verb] == "squash") return !has("bug");
  return verb + 1 == sentence.size() || is_among(sentence[verb + 1], lead_ins);
}

RewriteWish wish_in(const Words& sentence) {
  auto wish = RewriteWish::none;
  bool negated = false;
  bool of_the_speaker = false;
  std::string last = ",";
  std::string last_two;
  for (std::size_t index = 0; index < sentence.size(); ++index) {
    const auto& word = sentence[index];
    if (is_among(word, rewriting_verbs) && is_about_history(sentence, index)) {
      if (negated) return wish == RewriteWish::none ? RewriteWish::declined : wish;
      const bool commands = is_among(last, lead_ins) || last.starts_with('@') ||
                            is_among(last_two, two_word_lead_ins);
      if (commands && !of_the_speaker) wish = RewriteWish::asked;
    }
    // After "do not merge," a new command needs its "please".
    if (word == "please" && last == ",") negated = false;
    negated |= is_among(word, negations);
    if (word == "you" || word == "please" || word.starts_with('@')) of_the_speaker = false;
    of_the_speaker |= is_among(word, speakers);
    last_two = last + " " + word;
    last = word;
  }
  return wish;
}

}  // namespace

bool is_branch_name(std::string_view name) {
  const auto path = "/" + std::string{name} + "/";
  constexpr std::array forbidden{"//", "/.", "..", ".lock/", "@{", "~",
                                 "^",  ":",  "?",  "*",      "[",  "\\"};
  return !name.ends_with('.') &&
         std::ranges::none_of(forbidden, [&](const char* part) { return path.contains(part); }) &&
         std::ranges::none_of(name, [](unsigned char c) { return c <= ' ' || c == 0x7f; });
}

std::string free_branch(std::string wish, TicketId ticket, const Branches& branches) {
  for (auto slash = wish.find('/'); slash != wish.npos; slash = wish.find('/', slash + 1)) {
    if (branches.contains(wish.substr(0, slash))) wish[slash] = '-';
  }
  const auto is_taken = [&] {
    const auto below = branches.lower_bound(wish + "/");
    return branches.contains(wish) ||
           (below != branches.end() && below->first.starts_with(wish + "/"));
  };
  while (is_taken()) wish += "-" + std::to_string(ticket.value());
  return wish;
}

std::string find_branch(std::string_view name, const Branches& branches) {
  if (branches.contains(std::string{name})) return std::string{name};
  if (name.starts_with("origin/")) return find_branch(name.substr(7), branches);
  const auto ending = lowercase("/" + std::string{name});
  std::vector<std::string> found;
  for (const auto& [branch, tip] : branches) {
    if (lowercase("/" + branch).ends_with(ending)) found.push_back(branch);
  }
  return found.size() == 1 ? found.front() : "";
}

RewriteWish rewrite_wish(std::string_view text) {
  auto wish = RewriteWish::none;
  for (const auto& sentence : sentences_of(text)) {
    const auto said = wish_in(sentence);
    // "Please rebase. Do not squash." is a request.
    if (said != RewriteWish::none && wish != RewriteWish::asked) wish = said;
  }
  return wish;
}

}  // namespace superagent
