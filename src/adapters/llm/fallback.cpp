#include <algorithm>

#include "owned_request.hpp"
#include "superagent/adapters/llm/llm.hpp"
#include "superagent/base/log.hpp"
#include "superagent/ports/unexplained.hpp"

namespace superagent::llm {
namespace {

constexpr Duration first_rest = 30s;
constexpr Duration longest_rest = 10min;

bool is_outage(const Result<ModelReply>& result) {
  return !result && result.error().kind != ErrorKind::permanent &&
         result.error().kind != ErrorKind::too_large;
}

// The more hopeful error decides what happens next: work must not die while the primary is away.
Error combine(const Error& primary, const Error& fallback) {
  // To wait for the fallback would have one refused message hold up all behind it.
  if (primary.kind == ErrorKind::permanent) return primary;
  if (fallback.kind == ErrorKind::too_large) return fallback;
  Error error = primary;
  if (fallback.kind == ErrorKind::uncertain ||
      (fallback.kind == ErrorKind::transient && primary.kind == ErrorKind::needs_operator)) {
    error.kind = fallback.kind;
  }
  error.cause = primary.message() + " The fallback failed too. " + fallback.cause;
  error.remedy = fallback.remedy;
  if (is_unexplained(primary) && !is_unexplained(fallback)) {
    error.cause = primary.cause + " The fallback failed too. " + fallback.message();
    error.remedy = primary.remedy;
  }
  if (fallback.kind == ErrorKind::transient || fallback.kind == ErrorKind::uncertain) {
    error.retry_after = primary.kind == ErrorKind::needs_operator
                            ? fallback.retry_after
                            : std::min(primary.retry_after, fallback.retry_after);
  }
  return error;
}

// After an outage the primary rests, for longer each time; then a single request tries it.
class FallbackModel final : public Model {
 public:
  FallbackModel(std::unique_ptr<Model> primary, std::unique_ptr<Model> fallback,
                std::function<Time()> now, HiddenFault report)
      : primary_{std::move(primary)},
        fallback_{std::move(fallback)},
        now_{std::move(now)},
        report_{std::move(report)} {}

  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    // Its failure is no outage, and the other model has no cache to keep.
    if (request.only_cache)
      return (outage_ ? fallback_ : primary_)->complete(request, std::move(done));
    if (outage_ && (probing_ || now_() < rest_until_)) {
      return ask_fallback(request, *outage_, std::move(done));
    }
    const bool probe = outage_.has_value();
    probing_ = probing_ || probe;
    primary_->complete(request, [this, probe, copy = std::make_shared<OwnedRequest>(request),
                                 done = std::move(done)](Result<ModelReply> result) {
      if (probe) probing_ = false;
      if (result && report_) report_(std::nullopt);
      if (!is_outage(result)) {
        outage_.reset();
        if (result || result.error().kind == ErrorKind::too_large) return done(std::move(result));
      } else if (probe || !outage_) {
        rest(result.error());
      }
      ask_fallback(copy->view(), result.error(), done);
    });
  }

  double price_of(const Usage& usage) const override {
    return (outage_ ? fallback_ : primary_)->price_of(usage);
  }

 private:
  void rest(const Error& error) {
    rest_ = std::min(outage_ ? 2 * rest_ : first_rest, longest_rest);
    const Duration wait = std::clamp(error.retry_after, rest_, longest_rest);
    rest_until_ = now_() + wait;
    outage_ = error;
    log::warning("Using the fallback model for {}. {}", format_duration(wait), error.message());
  }

  void ask_fallback(const ModelRequest& request, const Error& outage, Done<ModelReply> done) {
    fallback_->complete(request, [this, outage, done = std::move(done)](Result<ModelReply> result) {
      if (result && report_ && outage_ && outage_->kind == ErrorKind::needs_operator) {
        report_(Error{outage_->kind, "The fallback answers for now. " + outage_->cause,
                      outage_->remedy});
      }
      if (result) return done(std::move(result));
      // With no working fallback, resting the primary would only delay recovery.
      if (result.error().kind != ErrorKind::too_large) outage_.reset();
      done(std::unexpected{combine(outage, result.error())});
    });
  }

  std::unique_ptr<Model> primary_;
  std::unique_ptr<Model> fallback_;
  std::function<Time()> now_;
  HiddenFault report_;
  std::optional<Error> outage_;
  Duration rest_{};
  Time rest_until_;
  bool probing_ = false;
};

}  // namespace

std::unique_ptr<Model> with_fallback(std::unique_ptr<Model> primary,
                                     std::unique_ptr<Model> fallback, std::function<Time()> now,
                                     HiddenFault report) {
  return std::make_unique<FallbackModel>(std::move(primary), std::move(fallback), std::move(now),
                                         std::move(report));
}

}  // namespace superagent::llm
