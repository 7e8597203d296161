#pragma once

#include "sessions/behaviour.hpp"

namespace superagent::engine {

// A ticket's own worker. Subagents and outside agents are workers too, and override what differs.
class WorkerBehaviour : public Behaviour {
 public:
  Model& model(Context& context, const Ports& ports, const Session& session) const override;
  std::string system_prompt(Context& context, const Session& session) const override;
  const Toolbox& toolbox(Context& context, const Session& session) const override;
  bool may_run(Context& context, const Session& session) const override;
  void before_waking(Context& context, const Session& session) const override;
  bool cut_wait_short(Context& context, const Session& session) const override;
  void after_advance(Context& context, const Session& session) const override;
  bool after_calls(Context& context, const Session& session) const override;
  bool after_text(Context& context, const Session& session, const std::string& text) const override;
  void give_up(Context& context, const Session& session, const std::string& why) const override;
  void hold(Context& context, const Session& session, Hold hold,
            const std::string& why) const override;
  void after_charge(Context& context, const Session& session) const override;
  std::vector<std::string> restate(Context& context, const Session& session) const override;
};

const Behaviour& worker_behaviour();
const Behaviour& subagent_behaviour();
const Behaviour& reviewer_behaviour();
const Behaviour& agent_behaviour();

}  // namespace superagent::engine
