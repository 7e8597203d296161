#pragma once

#include "superagent/app/terminal/table.hpp"
#include "superagent/base/json.hpp"
#include "task.hpp"

namespace superagent::app::backtest {

// What the terminal, the page and `--json` all say. Each table starts with its heading.
struct Summary {
  std::vector<Row> variants;
  std::vector<Row> tasks;
  std::vector<std::string> comparisons;  // Sentences.
  std::vector<std::string> notes;
  Json json;
};

Summary summarise(const Results& results);

// One file that needs nothing else, with each diff beside the real one, and the transcripts.
std::string page_of(const Results& results, const Summary& summary);

}  // namespace superagent::app::backtest
