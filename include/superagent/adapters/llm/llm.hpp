#pragma once

#include <memory>
#include <optional>
#include <string>

#include "superagent/domain/settings.hpp"
#include "superagent/os/http_client.hpp"
#include "superagent/ports/model.hpp"

namespace superagent::llm {

enum class Api { openai_chat, openai_responses, anthropic };

struct Options {
  Api api = Api::openai_chat;
  std::string base_url;  // With no slash at its end.
  std::string name;
  std::string api_key;         // Empty for a server without keys.
  std::string api_key_header;  // If empty, the API's usual one. Names are in lower case.
  os::Headers headers;
  Prices prices;
  std::string peak_hours;  // Cron, in UTC. If set, other hours cost `off_peak_factor` as much.
  double off_peak_factor = 1;
  bool images = false;  // If not, the model is told that an image was left out.
  std::optional<std::int64_t> max_output_tokens;
  bool show_thinking = false;
  bool eager_tool_streaming = false;
  bool cache_key = false;
  std::optional<Duration> cache_ttl;  // Five minutes or an hour.
  std::string extra_body;             // A JSON object merged into each request, or empty.
  std::string anthropic_version = "2023-06-01";
  Duration stall = 120s;
  bool slow = false;         // Its server may send nothing while it reads a prompt or thinks.
  std::string key_variable;  // Where `api_key` came from, for errors to name.
};

// The price of a token that is written to the cache, as a multiple of `prices.input`.
double cache_write_weight(const Options& options);

std::unique_ptr<Model> make_model(os::Loop& loop, os::HttpClient& http, Options options);

// Hears of a fault that only the operator can mend while the fallback hides it, and of its end.
using HiddenFault = std::function<void(std::optional<Error>)>;

// Asks `fallback` whenever `primary` fails, unless the request is too large. During an outage
// `primary` is tried only now and then.
std::unique_ptr<Model> with_fallback(std::unique_ptr<Model> primary,
                                     std::unique_ptr<Model> fallback,
                                     std::function<Time()> now = system_now,
                                     HiddenFault report = {});

}  // namespace superagent::llm
