#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/message.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent {

struct ToolSpec {
  std::string name;
  std::string description;
  std::string parameters;  // A JSON Schema, as compact JSON.
};

// Valid only during Model::complete. Every call in `messages` is followed by its result.
struct ModelRequest {
  std::string_view system;
  std::span<const ToolSpec> tools;
  std::span<const Message> messages;
  const Workspace* workspace = nullptr;  // For an outside coding agent, which works in it.
  std::int64_t cut_at = 0;  // If the last reply hit the output limit, its tokens. This gets more.
  // Optional. Told, before the end of the call, of each reply that was paid for and given up.
  std::function<void(const Usage&, double usd)> on_waste;
  bool only_cache = false;  // Its purpose is to keep the provider's cache, so no reply is wanted.
};

struct ModelReply {
  Message message;       // Call ids may be empty or repeated; the engine mends them.
  bool cut_off = false;  // It hit the output limit. Then `message` has no calls.
  bool goes_on = false;  // An outside agent is in mid-turn, and waits to be asked again.
  Usage usage;           // All zero if the provider did not say.
  double usd = 0;        // At the configured prices of the model that answered.
};

class Model {
 public:
  virtual ~Model() = default;

  // One attempt; retrying is the effect queue's job. Errors:
  //   transient       refused or unreachable, so nothing was spent
  //   uncertain       the stream broke off or stalled, so tokens may have been spent
  //   needs_operator  a bad key, no credit, an unknown model, or a rejection of unknown cause
  //   too_large       the request does not fit the window
  //   permanent       the provider refuses what the conversation says
  virtual void complete(const ModelRequest& request, Done<ModelReply> done) = 0;

  // In US dollars, at the configured prices.
  virtual double price_of(const Usage&) const { return 0; }
};

}  // namespace superagent
