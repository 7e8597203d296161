#include "markdown.hpp"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <ranges>
#include <set>
#include <utility>

#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_pinged_people = 5;
constexpr std::size_t max_short_text = 200;
constexpr std::string_view marker_start = "<!-- superagent:";
constexpr std::string_view cut_notice = "\n\n*[… shortened: the rest was cut to fit]*";
constexpr std::string_view zero_width_space = "\u200B";

using Document = std::unique_ptr<cmark_node, decltype(&cmark_node_free)>;

Document parse(std::string_view text) {
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, decltype(&cmark_parser_free)> parser{
      cmark_parser_new(CMARK_OPT_DEFAULT), cmark_parser_free};
  cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension("autolink"));
  text = head(text, 4 * max_body_characters);
  cmark_parser_feed(parser.get(), text.data(), text.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

std::string html_of(std::string_view text) {
  const std::unique_ptr<char, decltype(&std::free)> html{
      cmark_render_html(parse(text).get(), CMARK_OPT_UNSAFE, nullptr), std::free};
  return html.get();
}

bool is_alphanumeric(char byte) {
  return (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
}
bool is_word(char byte) { return is_alphanumeric(byte) || byte == '_'; }

enum class Quotes { skip, keep };

// The text in which GitHub looks for mentions. Like GitHub, it works on the rendered HTML, so that
// <code> written by hand counts as code.
std::string prose_of(std::string_view text, Quotes quotes) {
  const auto html = lowercase(html_of(text));
  std::string prose;
  int hidden = 0;
  for (std::string_view rest = html; !rest.empty();) {
    const auto plain = rest.substr(0, rest.find('<'));
    if (hidden == 0) prose.append(plain).append("\n");
    rest.remove_prefix(plain.size());
    if (rest.size() < 2) break;
    const bool closes = rest[1] == '/';
    if (!closes && rest[1] != '!' && !is_alphanumeric(rest[1])) {
      rest.remove_prefix(1);
      continue;
    }
    auto name = rest.substr(closes ? 2 : 1);
    name = name.substr(0, name.find_first_of(" \t\n/>"));
    if (name == "code" || name == "pre" || name == "a" ||
        (name == "blockquote" && quotes == Quotes::skip)) {
      hidden = std::max(0, hidden + (closes ? -1 : 1));
    }
    const std::string_view end = rest.starts_with("<!--") ? "-->" : ">";
    const auto found = rest.find(end);
    rest.remove_prefix(found == npos ? rest.size() : found + end.size());
  }
  return prose;
}

// The login or "org/team" that the "@" at `at` mentions, or nothing.
std::string_view name_at(std::string_view text, std::size_t at) {
  const auto alphanumeric = [&](std::size_t i) {
    return i < text.size() && is_alphanumeric(text[i]);
  };
  if (!alphanumeric(at + 1)) return {};
  auto end = at + 1;
  while (end < text.size() && (is_word(text[end]) || text[end] == '-' ||
                               ((text[end] == '.' || text[end] == '/') && alphanumeric(end + 1)))) {
    ++end;
  }
  return text.substr(at + 1, end - at - 1);
}

std::set<std::string> names_in(std::string_view prose) {
  std::set<std::string> names;
  for (auto at = prose.find('@'); at != npos; at = prose.find('@', at + 1)) {
    if (at > 0 && is_word(prose[at - 1])) continue;
    if (const auto name = name_at(prose, at); !name.empty()) names.emplace(name);
  }
  return names;
}

// The teams that `prose` pings, and the people too if they are a crowd.
std::set<std::string> unwanted_pings(std::string_view prose) {
  auto names = names_in(prose);
  const auto is_person = [](const std::string& name) { return !name.contains('/'); };
  if (std::cmp_less_equal(std::ranges::count_if(names, is_person), max_pinged_people)) {
    std::erase_if(names, is_person);
  }
  return names;
}

template <class Predicate>
std::string break_after(std::string_view text, Predicate breaks) {
  std::string broken;
  for (std::size_t i = 0; i < text.size(); ++i) {
    broken += text[i];
    if (breaks(i)) broken += zero_width_space;
  }
  return broken;
}

std::string without_unwanted_pings(std::string_view text) {
  const auto names = unwanted_pings(prose_of(text, Quotes::keep));
  auto quiet = break_after(text, [&](std::size_t i) {
    return text[i] == '@' && names.contains(lowercase(name_at(text, i)));
  });
  const auto prose = prose_of(quiet, Quotes::keep);
  if (unwanted_pings(prose).empty() && !prose.contains("&#") && !prose.contains("&commat")) {
    return quiet;
  }
  // Some ping is spelled with escapes or entities.
  return break_after(text, [&](std::size_t i) { return text[i] == '@' || text[i] == '&'; });
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80 && count-- == 0) return text.substr(0, i);
  }
  return text;
}

// What is appended to an open code fence would be shown as code.
std::string with_fence_closed(std::string text) {
  const Document document = parse(text + "\n\nend");
  int length = 0;
  int offset = 0;
  char character = 0;
  if (cmark_node_get_fenced(cmark_node_last_child(document.get()), &length, &offset, &character)) {
    text.append("\n").append(static_cast<std::size_t>(length), character);
  }
  return text;
}

std::string hidden(std::string_view marker) {
  return fmt::format("{}{} -->", marker_start, marker);
}

}  // namespace

Addressee addressee_of(std::string_view text, std::string_view handle) {
  if (!text.contains('@')) return Addressee::nobody;
  const auto names = names_in(prose_of(text, Quotes::skip));
  if (names.contains(lowercase(handle))) return Addressee::agent;
  return names.empty() ? Addressee::nobody : Addressee::others;
}

std::string words_to(std::string_view text, std::string_view handle) {
  if (text.size() > max_short_text) return {};
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  auto at = text.find('@');
  while (at != npos && !equal_ignoring_case(name_at(text, at), handle)) at = text.find('@', at + 1);
  if (at == npos) return std::string{trim(text)};
  auto before = text.substr(0, at);
  auto after = text.substr(at + 1 + handle.size());
  if (after.starts_with("[bot]")) after.remove_prefix(5);
  before = before.substr(0, before.find_last_not_of("*(, ") + 1);
  after.remove_prefix(std::min(after.size(), after.find_first_not_of("*),: ")));
  return std::string{trim(fmt::format("{} {}", before, after))};
}

std::vector<std::string> image_urls(std::string_view text) {
  const auto html = html_of(text);
  std::vector<std::string> urls;
  for (auto start = html.find("<img "); start != npos;) {
    const auto end = html.find('>', start);
    const auto tag = std::string_view{html}.substr(start, end - start);
    start = html.find("<img ", end);
    const auto source = tag.find(" src=\"");
    if (source == npos) continue;
    const auto value = tag.substr(source + 6);
    auto parts = split(value.substr(0, value.find('"')), '&');
    for (auto& part : parts) part.erase(0, part.starts_with("amp;") ? 4 : 0);
    urls.push_back(join(parts, "&"));
  }
  return urls;
}

std::string without_markers(std::string_view text) {
  std::string clean;
  // Checking the output's end also catches a marker that removing another one would form.
  for (std::size_t i = 0; i < text.size(); ++i) {
    clean += text[i];
    if (!clean.ends_with(marker_start)) continue;
    clean.resize(clean.size() - marker_start.size());
    while (i + 1 < text.size() && (is_word(text[i + 1]) || text[i + 1] == '-')) ++i;
    if (text.substr(i + 1).starts_with(" -->")) i += 4;
  }
  clean.resize(clean.find_last_not_of(" \r\n") + 1);
  return clean;
}

std::string publishable(std::string_view text, std::string_view marker) {
  const auto whole = without_markers(valid_utf8(text));
  // Closing a fence and breaking pings add characters, so a first cut may not be enough.
  for (std::size_t room = max_body_characters;; room = room * 19 / 20) {
    const auto kept = first_characters(whole, room);
    auto body = with_fence_closed(without_unwanted_pings(kept));
    if (kept.size() < whole.size()) body += cut_notice;
    if (!marker.empty()) body += "\n\n" + hidden(marker);
    if (first_characters(body, max_body_characters).size() == body.size()) return body;
  }
}

std::string with_footer(std::string_view text, std::string_view footer) {
  constexpr std::string_view probe = "<hr />\n<p>footer</p>\n";
  auto body = publishable(text);
  if (footer.empty()) return body;

  const auto whole = body + "\n\n---\nfooter";
  const std::unique_ptr<char, decltype(&std::free)> rendered{
      cmark_markdown_to_html(whole.data(), whole.size(), CMARK_OPT_UNSAFE), std::free};
  const auto html = lowercase(rendered.get());
  const auto count = [&](std::string_view part) {
    return std::ranges::distance(std::views::split(html, part));
  };
  // Raw HTML that stays open is shown as text.
  if (!html.ends_with(probe) || count("<!--") > count("-->") ||
      count("<details") > count("</details")) {
    std::string escaped;
    for (const char letter : body) escaped += letter == '<' ? "&lt;" : std::string{letter};
    body = publishable(escaped);
  }
  const auto room = max_body_characters - footer.size() - 100;
  if (first_characters(body, room).size() < body.size()) {
    const auto kept = first_characters(text, std::min(text.size(), room) / 2);
    return with_footer(std::string{kept}.append(cut_notice), footer);
  }
  return body + "\n\n---\n" + publishable(footer);
}

bool has_marker(std::string_view body, std::string_view marker) {
  return body.contains(hidden(marker));
}

}  // namespace superagent::github
