#pragma once

#include <map>
#include <memory>
#include <string>

#include "superagent/base/json_fwd.hpp"
#include "superagent/domain/settings.hpp"
#include "superagent/ports/channel.hpp"
#include "superagent/ports/clock.hpp"
#include "superagent/ports/forge.hpp"
#include "superagent/ports/intake.hpp"
#include "superagent/ports/machine.hpp"
#include "superagent/ports/model.hpp"
#include "superagent/store/store.hpp"

namespace superagent {

class Agent;
class Tools;

// All outlive the engine, and call nothing back once it is gone.
struct Ports {
  Clock& clock;
  Model& router_model;
  Model& worker_model;
  Machine& machine;
  // By source. Each must report Intake::ready. A source with no channel, such as the command line,
  // has its replies kept in the store only.
  std::map<std::string, Channel*> channels;
  std::map<std::string, Forge*> forges;
  Tools* tools = nullptr;                // Null if there is no tool server.
  std::map<std::string, Agent*> agents;  // Outside coding agents, by name.
  std::map<std::string, Model*> named_models;
  Model* reviewer_model = nullptr;  // Null if it is the worker's.
};

// The newest ticket's workspace of one repository on one machine.
struct RecentWorkspace {
  Workspace workspace;
  CheckoutRequest request;  // What a new ticket there would fetch.
  std::string base_branch;  // For Checkout::trusted_commit.
  Time active_at{};
};

// Turns events into rows and effects, one transaction a turn, and runs the effects after the
// commit.
class Engine : public Intake {
 public:
  // Takes up whatever the store says was going on.
  static std::unique_ptr<Engine> start(Store& store, Ports ports, Settings settings);

  virtual void reconfigure(Settings settings) = 0;

  // Why nothing can be committed just now. The store cannot say that itself.
  virtual std::optional<Error> storage_problem() const = 0;

  // None while all work is paused.
  virtual std::vector<RecentWorkspace> recent_workspaces() = 0;
  // Shows how far a slow set-up of the ticket's workspace has got. Empty once it is over.
  virtual void show_setup(TicketId ticket, std::string progress) = 0;

  // An operator's command; `done` gets a sentence for them once it is durable.
  //   stop {ticket}    pause {ticket?, reason?}    resume {ticket?}    retry {id}
  //   note {ticket, text, from?}    remember {text, scope?}    forget {id}
  //   accept {id}: starts the ticket that observe mode only recorded
  //   say {thread, text, key}: posts once for each `key`, in a thread given by id, key or address
  //   dismiss {id}: gives up a failing effect, or a candidate
  //   ping {}: goes through a turn and writes nothing
  // The requester of a ticket is told the `reason` for pausing it. A command with a `key` happens
  // once, and a repeat gets the first answer.
  virtual void command(const std::string& name, const Json& arguments, Done<std::string> done) = 0;
};

}  // namespace superagent
