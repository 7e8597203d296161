#include "meter.hpp"

#include <fmt/core.h>

namespace superagent::app::backtest {
namespace {

// Text takes about four bytes a token, so this also covers what a cache write costs more.
constexpr std::int64_t least_bytes_per_token = 2;
constexpr std::int64_t unstated_output_limit = 16'384;

std::int64_t most_tokens_in(const ModelRequest& request) {
  std::size_t bytes = request.system.size();
  for (const ToolSpec& tool : request.tools)
    bytes += tool.description.size() + tool.parameters.size();
  for (const Message& message : request.messages) {
    bytes += message.text.size() + message.reasoning.size();
    for (const ToolCall& call : message.calls) bytes += call.arguments.size();
    for (const Image& image : message.images) bytes += image.base64.size();
  }
  return static_cast<std::int64_t>(bytes) / least_bytes_per_token;
}

// Holds a request's place below the cap. One that is dropped unanswered may have been paid for.
class Reservation {
 public:
  Reservation(Meter& meter, double most) : meter_{meter}, most_{most} {
    meter_.reserved += most_;
    ++meter_.requests_out;
  }
  Reservation(const Reservation&) = delete;
  ~Reservation() { settle(most_); }

  void settle(double cost) {
    if (std::exchange(is_settled_, true)) return;
    meter_.reserved -= most_;
    meter_.spent += cost;
    --meter_.requests_out;
  }

 private:
  Meter& meter_;
  double most_;
  bool is_settled_ = false;
};

template <class Port>
class Metered : public Port {
 public:
  Metered(Meter& meter, Port& port, const ModelConfig& config)
      : port_{port}, meter_{meter}, config_{config} {}

  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    const double most = most_for(request, config_);
    if (meter_.spent + meter_.reserved + most > meter_.cap) {
      const bool may_fit_later = meter_.requests_out > 0 && meter_.spent + most <= meter_.cap;
      return done(
          fail(ErrorKind::transient, std::string{may_fit_later ? cap_is_near : cap_is_reached}));
    }
    ModelRequest watched = request;
    watched.on_waste = [&meter = meter_, told = request.on_waste](const Usage& usage, double usd) {
      meter.spent += meter.cost_of(usage.input + usage.output, usd);
      if (told) told(usage, usd);
    };
    port_.complete(
        watched, [&meter = meter_, done, most,
                  held = std::make_shared<Reservation>(meter_, most)](Result<ModelReply> reply) {
          // An agent's stretch may have had no request. A server may not state its usage.
          const bool is_unknown = reply && reply->usage.input == 0 && !is_agent;
          held->settle(is_unknown ? most
                       : reply ? meter.cost_of(reply->usage.input + reply->usage.output, reply->usd)
                               : 0);
          if (!reply && reply.error().kind == ErrorKind::needs_operator)
            meter.refusal = reply.error().message();
          done(std::move(reply));
        });
  }

  double price_of(const Usage& usage) const override { return port_.price_of(usage); }

 protected:
  Port& port_;

 private:
  static constexpr bool is_agent = std::same_as<Port, Agent>;

  // An agent keeps its own history, which can fill the window.
  double most_for(const ModelRequest& request, const ModelConfig& model) const {
    const auto input =
        is_agent ? model.context_tokens : std::min(most_tokens_in(request), model.context_tokens);
    const auto output = std::max(model.options.max_output_tokens.value_or(unstated_output_limit),
                                 2 * request.cut_at);
    const Prices& prices = model.options.prices;
    return meter_.cost_of(input + output, (static_cast<double>(input) * prices.input +
                                           static_cast<double>(output) * prices.output) /
                                              1e6);
  }

  Meter& meter_;
  const ModelConfig& config_;
};

class MeteredAgent final : public Metered<Agent> {
 public:
  using Metered::Metered;

  std::vector<std::string> mounts() const override { return port_.mounts(); }
  bool is_running(TicketId ticket) const override { return port_.is_running(ticket); }
  void hurry(TicketId ticket) override { port_.hurry(ticket); }
  void dismiss(TicketId ticket) override { port_.dismiss(ticket); }
};

}  // namespace

std::string Meter::describe(double amount) const {
  return in_dollars ? fmt::format("${:.2f}", amount) : fmt::format("{:.0f} tokens", amount);
}

std::unique_ptr<Model> metered(Meter& meter, Model& model, const ModelConfig& config) {
  return std::make_unique<Metered<Model>>(meter, model, config);
}

std::unique_ptr<Agent> metered(Meter& meter, Agent& agent, const ModelConfig& config) {
  return std::make_unique<MeteredAgent>(meter, agent, config);
}

}  // namespace superagent::app::backtest
