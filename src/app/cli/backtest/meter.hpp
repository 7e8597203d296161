#pragma once

#include <memory>

#include "superagent/app/config/config.hpp"
#include "superagent/ports/agent.hpp"

namespace superagent::app::backtest {

// The cap that all runs share. A request starts only if the most that it is likely to cost fits,
// beside that of those which are out.
struct Meter {
  bool in_dollars = false;  // Else in tokens.
  double cap = 0;
  double spent = 0;
  double reserved = 0;
  int requests_out = 0;
  std::string refusal;  // A provider's, which no retry will mend.

  double cost_of(std::int64_t tokens, double usd) const {
    return in_dollars ? usd : static_cast<double>(tokens);
  }
  std::string describe(double amount) const;
};

// The causes with which a metered model turns a request down. Both are transient errors.
inline constexpr std::string_view cap_is_reached = "The cap leaves no room for another request.";
inline constexpr std::string_view cap_is_near = "The cap has room only after other replies.";

std::unique_ptr<Model> metered(Meter& meter, Model& model, const ModelConfig& config);
std::unique_ptr<Agent> metered(Meter& meter, Agent& agent, const ModelConfig& config);

}  // namespace superagent::app::backtest
