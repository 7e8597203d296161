#include "prices.hpp"

#include "superagent/domain/cron.hpp"

namespace superagent::llm {
namespace {

bool is_off_peak(const Options& options, Time when) {
  if (options.peak_hours.empty()) return false;
  const Time minute = std::chrono::floor<std::chrono::minutes>(when);
  const auto next_peak = next_cron_time(options.peak_hours, "UTC", minute - 1min);
  return next_peak && *next_peak > minute;
}

}  // namespace

double cache_write_weight(const Options& options) { return options.cache_ttl == 1h ? 2 : 1.25; }

double cost_of(const Usage& usage, std::int64_t cache_written, const Options& options, Time when) {
  const Prices& prices = options.prices;
  const double surcharge = cache_write_weight(options) - 1;
  const double uncached = static_cast<double>(usage.input - usage.cached) +
                          surcharge * static_cast<double>(cache_written);
  const double full = uncached * prices.input + static_cast<double>(usage.cached) * prices.cached +
                      static_cast<double>(usage.output) * prices.output;
  return full / 1e6 * (is_off_peak(options, when) ? options.off_peak_factor : 1);
}

}  // namespace superagent::llm
