#include "statistics.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

namespace superagent::app::backtest {
namespace {

constexpr double tail = 0.025;
// Long doubles would double the code for digits that nobody reads.
using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Binomial = boost::math::binomial_distribution<double, Policy>;

}  // namespace

Interval share_interval(int successes, int trials) {
  return {Binomial::find_lower_bound_on_p(trials, successes, tail),
          Binomial::find_upper_bound_on_p(trials, successes, tail)};
}

double mean_of(const std::vector<double>& values) {
  return values.empty() ? 0 : boost::math::statistics::mean(values);
}

std::optional<Interval> mean_interval(const std::vector<double>& values) {
  if (values.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  const double margin =
      quantile(boost::math::students_t_distribution<double, Policy>{count - 1}, 1 - tail) *
      std::sqrt(boost::math::statistics::sample_variance(values) / count);
  return Interval{mean_of(values) - margin, mean_of(values) + margin};
}

double chance_of_split(int only_first, int only_second) {
  if (only_first == only_second) return 1;
  const Binomial fair{static_cast<double>(only_first + only_second), 0.5};
  return 2 * cdf(fair, std::min(only_first, only_second));
}

}  // namespace superagent::app::backtest
