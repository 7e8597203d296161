#include <fmt/core.h>

#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "summary.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::embedded {
extern const std::string_view report_css;
}

namespace superagent::app::backtest {
namespace {

constexpr std::size_t max_diff_bytes = 200'000;

// Every text of a repository or a model goes through here.
std::string element(std::string_view tag, std::string_view text, std::string_view look = {}) {
  return fmt::format("<{0} class=\"{1}\">{2}</{0}>", tag, look,
                     boost::property_tree::xml_parser::encode_char_entities(
                         printable(log::redact(std::string{text}))));
}

const char* look_of(Colour colour) {
  return colour == Colour::green    ? "good"
         : colour == Colour::red    ? "bad"
         : colour == Colour::yellow ? "warn"
                                    : "";
}

std::string table_of(const std::vector<Row>& rows) {
  std::string html = "<div class=\"table\"><table>";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const Cell& cell : row)
      html += element(&row == rows.data() ? "th" : "td", cell.text, look_of(cell.colour));
    html += "</tr>";
  }
  return html + "</table></div>";
}

std::string diff_of(const std::string& title, const std::string& patch) {
  std::string html = "<div>" + element("h4", title);
  if (patch.empty()) return html + element("p", "There is none.", "faint") + "</div>";
  html += "<pre>";
  for (const std::string& line : split(head_and_tail(patch, max_diff_bytes), '\n')) {
    if (line.starts_with("index ")) continue;
    const bool is_heading =
        line.starts_with("+++ ") || line.starts_with("--- ") || line.starts_with("@@");
    html += element("span", line,
                    line.starts_with("diff ") ? "file"
                    : is_heading              ? "faint"
                    : line.starts_with('+')   ? "added"
                    : line.starts_with('-')   ? "removed"
                                              : "");
  }
  return html + "</pre></div>";
}

std::string fold(const std::string& title, const std::string& html) {
  return "<details>" + element("summary", title) + html + "</details>";
}

std::string attempt_of(const Task& task, const std::string& variant, const Attempt& attempt) {
  auto html = element("h3", fmt::format("{}: {}", variant, name_of(attempt.score)));
  html +=
      element("p",
              fmt::format("{} requests, {} tokens in{}, {:.0f} s. {}", attempt.spend.requests,
                          attempt.spend.input_tokens,
                          attempt.spend.usd > 0 ? fmt::format(", ${:.3f}", attempt.spend.usd) : "",
                          attempt.seconds, attempt.remark),
              "faint");
  html += "<div class=\"pair\">" + diff_of("The agent's change", attempt.patch) +
          diff_of("The real fix", task.patch) + "</div>";
  if (!attempt.output.empty())
    html += fold("The tests' output", element("pre", attempt.output, "text"));
  std::string transcript;
  for (const Passage& passage : attempt.transcript)
    transcript += element("h4", passage.speaker) + element("pre", passage.text, "text");
  return transcript.empty() ? html : html + fold("Transcript", transcript);
}

}  // namespace

std::string page_of(const Results& results, const Summary& summary) {
  const std::string title = "Backtest of " + results.repository;
  auto html = fmt::format(
      "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">"
      "{}<style>{}</style><body>{}",
      element("title", title), embedded::report_css, element("h1", title));
  html +=
      results.tasks.empty() ? element("p", "No commit gave a task.") : table_of(summary.variants);
  for (const std::string& sentence : summary.comparisons) html += element("p", sentence);
  if (!results.tasks.empty()) html += table_of(summary.tasks);
  for (const std::string& note : summary.notes) html += element("p", note, "faint");
  for (std::size_t index = 0; index < results.tasks.size(); ++index) {
    const Task& task = results.tasks[index];
    auto body = element("h4", task.origin == Origin::commit_message ? "The commit's message"
                                                                    : "The issue") +
                element("pre", task.text, "text");
    for (std::size_t variant = 0; variant < results.variants.size(); ++variant)
      body += attempt_of(task, results.variants[variant], results.attempts[variant][index]);
    html += fold(task.label() + " " + task.title, body);
  }
  return html + "</body></html>\n";
}

}  // namespace superagent::app::backtest
