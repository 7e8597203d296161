#include "config/sections.hpp"
#include "config/spelling.hpp"
#include "config/types.hpp"

// How the daemon itself runs.
namespace superagent::app {

using namespace types;
using Target = Config;

Type<Config> sections::timing() {
  return table<Target>({
      {"retry_base_ms", duration(1ms, 1, 3'600'000), "1000", FIELD(settings.retry_base),
       "The first delay before a retry. Later ones grow."},
      {"settle_ms", duration(1ms, 0, 3'600'000), "5000", FIELD(settings.settle),
       "The wait before an uncertain write is looked for."},
      {"model_stall_ms", duration(1ms, 1, 86'400'000), "120_000", FIELD(model_stall),
       "A model that sends nothing for this long is asked again.", Applies::on_restart},
  });
}

Type<Config> sections::http() {
  return table<Target>({
      {"listen", spelt("host:port", spell::listen_address), unset, FIELD(http_listen),
       "Serves `/healthz`, which needs no token."},
  });
}

Type<Config> sections::watchdog() {
  return table<Target>({
      {"interval_seconds", duration(1s, 0.01, 604'800), "300", FIELD(watchdog_interval),
       "Accepted and checked; nothing uses it yet."},
  });
}

}  // namespace superagent::app
