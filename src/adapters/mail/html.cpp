#include "html.hpp"

#include <libxml/HTMLparser.h>

#include <algorithm>
#include <memory>

#include "superagent/base/text.hpp"

namespace superagent::mail {
namespace {

constexpr std::string_view no_break_space = "\u00A0";
constexpr int max_quote_marks = 5;

std::string_view view_of(const xmlChar* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

std::string_view attribute(const xmlNode& node, std::string_view name) {
  for (const xmlAttr* each = node.properties; each; each = each->next) {
    if (view_of(each->name) == name && each->children) return view_of(each->children->content);
  }
  return {};
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

// The sender did not see it, so it is no part of what they ask.
bool is_hidden(const xmlNode& node) {
  std::string style = lowercase(attribute(node, "style"));
  std::erase(style, ' ');
  return is_one_of(view_of(node.name), {"head", "title", "style", "script"}) ||
         style.contains("display:none") || style.contains("visibility:hidden");
}

bool is_signature(const xmlNode& node) {
  return is_one_of(attribute(node, "class"), {"gmail_signature", "moz-signature"}) ||
         attribute(node, "id") == "Signature";
}

// How many line ends set an element off.
int gap_around(const xmlNode& node) {
  const std::string_view name = view_of(node.name);
  // Outlook makes a paragraph of each line.
  if (name == "p") return attribute(node, "class") == "MsoNormal" ? 1 : 2;
  if (is_one_of(name, {"h1", "h2", "h3", "h4", "h5", "h6", "pre"})) return 2;
  return is_one_of(name, {"div", "blockquote", "ul", "ol", "li", "table", "tr", "hr", "dt", "dd"});
}

// libxml2 stops at a depth of 256, which bounds the recursion.
class Writer {
 public:
  void write_all(const xmlNode* first) {
    for (const xmlNode* node = first; node; node = node->next) {
      if (node->type == XML_TEXT_NODE) write_words(view_of(node->content));
      if (node->type == XML_ELEMENT_NODE && !is_hidden(*node)) write_element(*node);
    }
  }

  std::string text;

 private:
  void write_element(const xmlNode& node) {
    const std::string_view name = view_of(node.name);
    if (name == "br") return end_line();
    set_off(gap_around(node));
    if (is_signature(node)) {
      put("-- ");
      end_line();
    }
    if (name == "li") write_words("- ");
    const std::size_t start = text.size();
    quotes_ += name == "blockquote";
    verbatim_ += name == "pre";
    write_all(node.children);
    quotes_ -= name == "blockquote";
    verbatim_ -= name == "pre";
    if (const auto address = attribute(node, "href");
        address.starts_with("http") && text.find(address, start) == text.npos) {
      write_words(" (" + std::string{address} + ")");
    }
    if (name == "td" || name == "th") owes_space_ = true;
    set_off(gap_around(node));
  }

  void write_words(std::string_view words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (words.substr(at).starts_with(no_break_space)) {
        put(" ");
        ++at;
      } else if (verbatim_ > 0 && words[at] == '\n') {
        end_line();
      } else if (verbatim_ == 0 && std::string_view{" \t\n"}.contains(words[at])) {
        owes_space_ = true;
      } else {
        put(words.substr(at, 1));
      }
    }
  }

  void put(std::string_view bytes) {
    if (line_ends_ > 0) {
      for (int level = 0; level < std::min(quotes_, max_quote_marks); ++level) text += "> ";
    } else if (owes_space_) {
      text += ' ';
    }
    text += bytes;
    line_ends_ = 0;
    owes_space_ = false;
  }

  void end_line() {
    text += '\n';
    ++line_ends_;
  }

  void set_off(int gap) {
    while (line_ends_ < gap) end_line();
  }

  int line_ends_ = 2;  // Since the last text.
  int quotes_ = 0;
  int verbatim_ = 0;
  bool owes_space_ = false;
};

}  // namespace

std::string html_to_text(std::string_view html) {
  const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> page{
      htmlReadMemory(
          html.data(), static_cast<int>(html.size()), nullptr, "UTF-8",
          HTML_PARSE_NONET | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_IGNORE_ENC),
      xmlFreeDoc};
  Writer writer;
  if (page) writer.write_all(page->children);
  return valid_utf8(writer.text);
}

}  // namespace superagent::mail
