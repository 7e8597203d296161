#include <fmt/core.h>

#include "render.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "view_command.hpp"

namespace superagent::app {
namespace {

std::string figure(const Json& tally, const char* key, fmt::format_string<double> form) {
  const Json& value = member(tally, key);
  return value.is_null() ? "-" : fmt::format(form, value.get<double>());
}

Row row_of(const std::string& name, const Json& tally) {
  Row row{first_words(name, 50)};
  for (const char* count :
       {"requests", "pull_requests", "merged", "merged_untouched", "closed", "reverted"}) {
    row.emplace_back(text_at(tally, count));
  }
  row.emplace_back(figure(tally, "mean_review_rounds", "{:.1f}"));
  row.emplace_back(figure(tally, "median_hours_to_merge", "{:.1f}"));
  // Without prices in the config every cost is zero.
  row.emplace_back(member(tally, "usd") == 0 ? "-" : figure(tally, "usd_per_merge", "${:.2f}"));
  return row;
}

void print_breakdown(const char* heading, const Json& tallies, const char* nameless) {
  std::vector<Row> rows{{heading, "REQUESTS", "PULLS", "MERGED", "UNTOUCHED", "CLOSED", "REVERTED",
                         "ROUNDS", "HOURS", "PER MERGE"}};
  for (const Json& tally : tallies) {
    const auto name = text_at(tally, "name");
    rows.push_back(row_of(name.empty() ? nameless : name, tally));
  }
  print("");
  print_table(rows);
}

void print_totals(const Json& view) {
  const auto requests = integer_at(view, "requests");
  std::vector<Row> rows{{"Requests", std::to_string(requests)}};
  for (const char* ending : {"merged", "answered", "open", "closed", "stopped", "failed"}) {
    const auto count = integer_at(member(view, "endings"), ending);
    if (count == 0) continue;
    rows.push_back({fmt::format("  {}", ending),
                    fmt::format("{} ({}%)", count, (100 * count + requests / 2) / requests)});
  }
  const Row all = row_of("", view);
  const auto unaudited = integer_at(view, "merged_unaudited");
  rows.push_back({"Pull requests", all[2]});
  rows.push_back({"  merged", all[3]});
  rows.push_back(
      {"  with no commit by a person",
       all[4].text + (unaudited > 0 ? fmt::format(" (not known of {})", unaudited) : "")});
  rows.push_back({"  closed", all[5]});
  rows.push_back({"  reverted in two weeks", all[6]});
  rows.push_back({"Review rounds, mean", all[7]});
  rows.push_back({"Hours to merge, median", all[8]});
  rows.push_back({"All spend, per merge", all[9]});
  print_table(rows, /*headed=*/false);
}

void print_outcomes(const Json& view) {
  if (integer_at(view, "requests") == 0) {
    return print("There was no request. `superagent backtest REPO` tries the agent on past fixes.");
  }
  print_totals(view);
  print_breakdown("REPOSITORY", member(view, "repositories"), "(none)");
  print_breakdown("MODEL", member(view, "models"), "(unknown)");
  print_breakdown("WEEK OF", member(view, "weeks"), "");
  std::vector<Row> failures{{"TICKET", "NAME", "FAILURE", "DETAIL"}};
  for (const Json& failure : member(view, "failures")) {
    failures.push_back({text_at(failure, "ticket"), text_at(failure, "name"),
                        text_at(failure, "kind"), first_words(text_at(failure, "text"), 160)});
  }
  if (failures.size() == 1) return;
  print("");
  print_table(failures);
}

}  // namespace

Commands commands::outcomes() {
  return {{"outcomes",
           "Show what became of the requests, and what a merge costs",
           {{"--days", Takes::value, "Only the requests of the last so many"}, json_flag},
           {"superagent outcomes", "superagent outcomes --days 30"},
           view_command("outcomes", print_outcomes)}};
}

}  // namespace superagent::app
