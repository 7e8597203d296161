#pragma once

#include <optional>
#include <vector>

// All intervals are of 95%.
namespace superagent::app::backtest {

struct Interval {
  double low = 0;
  double high = 0;
};

// Of the true share, by Clopper and Pearson. There must be a trial.
Interval share_interval(int successes, int trials);

double mean_of(const std::vector<double>& values);
// Of the true mean, by Student's t. It takes two values.
std::optional<Interval> mean_interval(const std::vector<double>& values);

// How often two equals would differ as much as this, in either direction: McNemar's exact test.
double chance_of_split(int only_first, int only_second);

}  // namespace superagent::app::backtest
