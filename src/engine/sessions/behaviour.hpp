#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

namespace superagent::engine {

class Attempt;
class Toolbox;

// What differs between the roles that share the session state machine.
class Behaviour {
 public:
  virtual ~Behaviour() = default;

  virtual Model& model(Context& context, const Ports& ports, const Session& session) const = 0;
  // The same for every request of a session, unless the operator changes it.
  virtual std::string system_prompt(Context& context, const Session& session) const = 0;
  virtual const Toolbox& toolbox(Context& context, const Session& session) const = 0;

  virtual bool may_run(Context& context, const Session& session) const = 0;
  // Whether inputs that wake nobody go into a request when no other input does.
  virtual bool takes_quiet_inputs(Context&, const Session&) const { return true; }
  // If so, it is never compacted.
  virtual bool keeps_own_context() const { return false; }

  // A session is about to read new input, and may make its history cheaper first.
  virtual void before_waking(Context&, const Session&) const {}
  // One try at the next step. By default the model gets the history.
  virtual void ask(Context& context, const Attempt& attempt, const Session& session) const;
  // Ends the pending call early if there is a reason to, and says so.
  virtual bool cut_wait_short(Context&, const Session&) const { return false; }
  // `run` works through the step's calls, and says whether all have ended.
  virtual bool run_calls(Context&, const Session&, const std::function<bool()>& run) const {
    return run();
  }
  // When the session has done all that it can for now.
  virtual void after_advance(Context&, const Session&) const {}

  // Each of these finds the session idle, and says whether it needs another request even if no
  // input comes.
  virtual bool after_calls(Context& context, const Session& session) const = 0;
  virtual bool after_text(Context& context, const Session& session,
                          const std::string& text) const = 0;

  // The model keeps giving nothing usable, or the provider rejects the history for good.
  virtual void give_up(Context& context, const Session& session, const std::string& why) const = 0;
  // It may make no request for now. `why` is for whoever waits.
  virtual void hold(Context& context, const Session& session, Hold hold,
                    const std::string& why) const = 0;
  // The provider refuses to read this input, which has been erased.
  virtual void set_aside(Context&, const Input&) const {}
  virtual void after_charge(Context&, const Session&) const {}

  // Input lines that tell a compacted session what the store knows.
  virtual std::vector<std::string> restate(Context& context, const Session& session) const = 0;
};

inline void add_section(std::string& prompt, const std::string& title, const std::string& text) {
  if (!text.empty()) prompt += "\n## " + title + "\n\n" + text + "\n";
}

inline void add_named_models(std::string& prompt, const Settings& settings) {
  std::string list;
  for (const auto& [name, traits] : settings.named_models) {
    list += (list.empty() ? "- " : "\n- ") + name + ": " + traits.description;
  }
  add_section(prompt, "Models that a person may ask for by name", list);
}

}  // namespace superagent::engine
