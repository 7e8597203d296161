// The ticket of `superagent setup`. That command runs an engine of its own, offers the tools that
// try a recipe or give up as outside tools, and ends the engine once either has had its effect.
#include "worker/setup.hpp"

#include "core/queries.hpp"
#include "superagent/base/text.hpp"
#include "tickets/lifecycle.hpp"
#include "worker/conclusion.hpp"
#include "worker/tools.hpp"
#include "worker/worker.hpp"

namespace superagent::embedded {
extern const std::string_view setup_md;
}

namespace superagent::engine {
namespace {

constexpr int max_reminders = 2;

class SetupBehaviour final : public WorkerBehaviour {
 public:
  std::string system_prompt(Context&, const Session&) const override {
    return std::string{embedded::setup_md};
  }

  const Toolbox& toolbox(Context&, const Session&) const override {
    static const Toolbox tools = worker_tools().only({"start", "stop", "read_file"});
    return tools;
  }

  bool after_text(Context& context, const Session& session,
                  const std::string& text) const override {
    if (context.store.has_waking_input(session.id) || !jobs_of(context, session).empty()) {
      return false;
    }
    if (session.reminders >= max_reminders) {
      fail_ticket(context, session.ticket, "The model stopped. It said: " + first_words(text, 400));
      return false;
    }
    remind(context, session, "No recipe has passed yet. Go on with a tool call, or `give_up`.");
    return true;
  }
};

}  // namespace

const Behaviour& setup_behaviour() {
  static const SetupBehaviour behaviour;
  return behaviour;
}

}  // namespace superagent::engine
