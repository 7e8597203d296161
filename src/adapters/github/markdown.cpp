#include "markdown.hpp"

#include <cmark-gfm.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <ranges>
#include <set>
#include <utility>

#include "superagent/adapters/markup/document.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_pinged_people = 5;
constexpr std::size_t max_short_text = 200;
constexpr std::size_t max_answers = 20;
constexpr std::string_view cut_notice = "\n\n*[… shortened: the rest was cut to fit]*";
constexpr std::string_view zero_width_space = "\u200B";

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80 && count-- == 0) return text.substr(0, i);
  }
  return text;
}

std::string html_of(const markup::Document& document) {
  const std::unique_ptr<char, decltype(&std::free)> html{
      cmark_render_html(document.get(), CMARK_OPT_UNSAFE, nullptr), std::free};
  return markup::as_written(html.get());
}

std::string html_of(std::string_view text) {
  return html_of(markup::parse(head(text, 4 * max_body_characters)));
}

std::vector<std::string> attributes_in(const std::string& html, std::string_view tag_start,
                                       std::string_view attribute) {
  std::vector<std::string> urls;
  for (auto start = html.find(tag_start); start != npos;) {
    const auto end = html.find('>', start);
    const auto tag = std::string_view{html}.substr(start, end - start);
    start = html.find(tag_start, end);
    const auto source = tag.find(attribute);
    if (source == npos) continue;
    const auto value = tag.substr(source + attribute.size());
    auto parts = split(value.substr(0, value.find('"')), '&');
    for (auto& part : parts) part.erase(0, part.starts_with("amp;") ? 4 : 0);
    urls.push_back(join(parts, "&"));
  }
  return urls;
}

bool is_alphanumeric(char byte) {
  return (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
}
bool is_word(char byte) { return is_alphanumeric(byte) || byte == '_'; }

enum class Quotes { skip, keep };

// The text in which GitHub looks for mentions. Like GitHub, it works on the rendered HTML, so that
// <code> written by hand counts as code.
std::string prose_of(std::string_view rendered, Quotes quotes) {
  const auto html = lowercase(rendered);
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

std::string without_unwanted_pings(std::string_view text, std::string_view html) {
  auto prose = prose_of(html, Quotes::keep);
  const auto names = unwanted_pings(prose);
  auto quiet = break_after(text, [&](std::size_t i) {
    return text[i] == '@' && names.contains(lowercase(name_at(text, i)));
  });
  if (quiet != text) prose = prose_of(html_of(quiet), Quotes::keep);
  if (unwanted_pings(prose).empty() && !prose.contains("&#") && !prose.contains("&commat")) {
    return quiet;
  }
  // Some ping is spelled with escapes or entities.
  return break_after(text, [&](std::size_t i) { return text[i] == '@' || text[i] == '&'; });
}

// The start of `text` that fits in `room` characters, even if each ping in it is broken and its
// longest fence is closed.
std::string_view part_that_fits(std::string_view text, std::size_t room) {
  std::size_t size = 0;
  std::size_t run = 0;
  std::size_t fence = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) == 0x80) continue;
    size += text[i] == '@' || text[i] == '&' ? 2 : 1;
    run = text[i] == '`' || text[i] == '~' ? run + 1 : 0;
    fence = std::max(fence, run);
    if (size + fence >= room) return text.substr(0, i);
  }
  return text;
}

bool leaves_html_open(std::string_view html) {
  const auto count = [&](std::string_view part) {
    return std::ranges::distance(std::views::split(html, part));
  };
  return count("<!--") > count("-->") || count("<details") > count("</details");
}

enum class OpenHtml { keep, show_as_text };

// `whole` with no unwanted ping and no open fence, in which what follows would be shown as code.
std::string closed(std::string_view whole, std::size_t room, OpenHtml open_html) {
  const auto kept = part_that_fits(whole, room - cut_notice.size());
  const auto document = markup::parse(std::string{kept} + "\n\nend");
  const auto html = lowercase(html_of(document));
  int length = 0;
  int offset = 0;
  char character = 0;
  const bool fenced =
      cmark_node_get_fenced(cmark_node_last_child(document.get()), &length, &offset, &character);
  if (open_html == OpenHtml::show_as_text &&
      (leaves_html_open(html) || (!fenced && !html.ends_with("<p>end</p>\n")))) {
    std::string escaped;
    for (const char letter : whole) escaped += letter == '<' ? "&lt;" : std::string{letter};
    return closed(escaped, room, OpenHtml::keep);
  }
  auto text = without_unwanted_pings(kept, html);
  if (fenced) text.append("\n").append(static_cast<std::size_t>(length), character);
  if (kept.size() < whole.size()) text += cut_notice;
  return text;
}

std::string answer_marker(std::string_view request) {
  return "re-" + digest(request).substr(0, 16);
}

}  // namespace

Addressee addressee_of(std::string_view text, std::string_view handle) {
  if (!text.contains('@')) return Addressee::nobody;
  const auto names = names_in(prose_of(html_of(text), Quotes::skip));
  if (names.contains(lowercase(handle))) return Addressee::agent;
  if (!names.empty()) return Addressee::others;
  return names_in(lowercase(text)).contains(lowercase(handle)) ? Addressee::quoted
                                                               : Addressee::nobody;
}

std::string words_to(std::string_view text, std::string_view handle) {
  if (text.size() > max_short_text) return {};
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  auto at = text.find('@');
  const auto is_handle = [&](std::string_view name) {
    // Underscores around a mention are emphasis.
    return equal_ignoring_case(name, handle) ||
           equal_ignoring_case(name.substr(0, name.find_last_not_of('_') + 1), handle);
  };
  while (at != npos && !is_handle(name_at(text, at))) at = text.find('@', at + 1);
  if (at == npos) return std::string{trim(text)};
  auto before = text.substr(0, at);
  auto after = text.substr(at + 1 + handle.size());
  if (after.starts_with("[bot]")) after.remove_prefix(5);
  before = before.substr(0, before.find_last_not_of("*(, ") + 1);
  after.remove_prefix(std::min(after.size(), after.find_first_not_of("*),: ")));
  return std::string{trim(fmt::format("{} {}", before, after))};
}

std::vector<std::string> image_urls(std::string_view text) {
  return attributes_in(html_of(text), "<img ", " src=\"");
}

std::vector<std::string> linked_urls(std::string_view text) {
  const auto html = html_of(text);
  auto urls = attributes_in(html, "<img ", " src=\"");
  std::ranges::move(attributes_in(html, "<a ", " href=\""), std::back_inserter(urls));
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

std::string publishable(std::string_view text, std::string_view marker,
                        std::span<const std::string> answered) {
  std::string end;
  for (const auto& request : answered.last(std::min(answered.size(), max_answers))) {
    end += hidden(answer_marker(request)) + "\n";
  }
  if (!marker.empty()) end = "\n\n" + end + hidden(marker);
  return closed(without_markers(valid_utf8(text)), max_body_characters - end.size(),
                OpenHtml::keep) +
         end;
}

std::string publishable_above(std::string_view text, std::size_t following) {
  return closed(without_markers(valid_utf8(text)), max_body_characters - following,
                OpenHtml::show_as_text);
}

bool fits(std::string_view body) {
  return first_characters(body, max_body_characters).size() == body.size();
}

std::string as_stored(std::string_view body) {
  std::string stored{trim(body)};
  std::erase(stored, '\r');
  return stored;
}

std::string hidden(std::string_view marker) {
  return fmt::format("{}{} -->", marker_start, marker);
}

bool has_marker(std::string_view body, std::string_view marker) {
  return body.contains(hidden(marker));
}

bool answers(std::string_view body, std::string_view request) {
  return has_marker(body, answer_marker(request));
}

}  // namespace superagent::github
