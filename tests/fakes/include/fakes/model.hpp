#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fakes/timeline.hpp"
#include "superagent/ports/model.hpp"

namespace superagent::testing {

// What a JSON pointer names in the first line of `json`: a string as it is, anything else as JSON,
// "" if nothing. The "/text" of a result is what follows that line.
std::string value_at(const std::string& json, const std::string& pointer);

// One input, as a model sees it.
struct Line {
  std::string type;
  std::string id;
  std::string text;
  std::string thread;
  std::string json;

  std::string at(const std::string& pointer) const { return value_at(json, pointer); }
};

// One request, as a script sees it.
struct Prompt {
  Line mandate;                      // A worker's.
  std::vector<Line> inputs;          // Since the model last spoke.
  std::vector<std::string> results;  // Of its last calls.
  bool wants_summary = false;
  bool is_trial = false;
  bool only_cache = false;
  std::int64_t cut_at = 0;
  std::string system;
  std::string history;  // All messages, as one text.
  std::vector<std::string> tools;
  std::string schemas;  // Of all the tools.
  std::int64_t tokens = 0;

  std::vector<Line> inputs_of(std::string_view type) const;
};

// A scripted reply. "$id" in a call stands for the last trigger or report that was shown.
struct Step {
  Step() = default;
  Step(std::initializer_list<ToolCall> list) : calls{list} {}
  static Step words(std::string text);

  std::vector<ToolCall> calls;
  std::string text;
  bool cut_off = false;
};
using Script = std::function<Step(const Prompt&)>;

using Arguments = std::map<std::string, std::string>;
std::string json_object(const Arguments& arguments);
ToolCall call(const std::string& name, const Arguments& arguments = {});
ToolCall decide(const std::string& kind, Arguments more = {}, const std::string& trigger = "$id");
ToolCall accept(Arguments more = {}, const std::string& trigger = "$id");
ToolCall reply(const std::string& text, const std::string& to = "$id");
ToolCall start(const std::string& command);
ToolCall start_in_background(const std::string& command);
ToolCall publish(const std::string& title = "Fix the parser");
ToolCall report(const std::string& status, const std::string& text);
ToolCall findings(const std::vector<Arguments>& list = {});

// Accepts every trigger and passes every report on.
Step eager_router(const Prompt& prompt);
// Commits and publishes for each mandate or trigger, then reports.
Step diligent_worker(const Prompt& prompt);

// A scripted model that, like real providers, rejects an ill-formed or oversized history.
class ScriptedModel final : public Model {
 public:
  ScriptedModel(Timeline& timeline, std::string name, Script usual)
      : script{std::move(usual)}, timeline_{timeline}, name_{std::move(name)} {}

  // These come first, in order; then `script` answers.
  void will(Step step) { planned_.push_back(std::move(step)); }

  void complete(const ModelRequest& request, Done<ModelReply> done) override;
  double price_of(const Usage&) const override { return usd_per_request; }

  Script script;
  Script summarise = [](const Prompt&) { return Step::words("A scripted summary."); };
  std::function<void(const Prompt&)> on_request;  // Also for those that then fail.
  std::function<std::optional<Error>(const Prompt&)> rejects;
  std::int64_t window_tokens = 128'000;
  bool truncates = false;       // Like Ollama, it drops what does not fit and reports no error.
  std::optional<Usage> wastes;  // On each request, at the price of one.
  double usd_per_request = 0;
  int cached_percent = 0;

  std::vector<Prompt> served;
  std::vector<std::string> ill_formed;  // What was wrong with each such request.
  std::vector<Prompt> warmings;
  int oversized = 0;
  int oversized_in_a_row = 0;  // The most so far.

 private:
  Result<ModelReply> answer(const Prompt& prompt, const std::string& flaw);

  Timeline& timeline_;
  std::string name_;
  std::deque<Step> planned_;
  std::string last_owed_id_;
  int oversized_streak_ = 0;
};

}  // namespace superagent::testing
