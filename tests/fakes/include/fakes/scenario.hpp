#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fakes/channel.hpp"
#include "fakes/disk.hpp"
#include "fakes/forge.hpp"
#include "fakes/machine.hpp"
#include "fakes/model.hpp"
#include "superagent/engine/engine.hpp"

namespace superagent::testing {

inline const std::string issue = "acme/widgets#1";
inline const std::string other_issue = "acme/widgets#2";
inline const std::string private_issue = "acme/vault#1";

// The real engine and store in a fake world, with scripted models and no sleeping. The repositories
// are acme/widgets and acme/gadgets, which are public, and acme/vault. One exists at a time.
class Scenario {
 public:
  Scenario();
  ~Scenario();

  // Each of these starts the daemon first, if it has never run.
  void run_for(Duration duration);
  // Until all is done that needs no person and no alarm. Throws if that takes over a virtual day.
  void run_until_idle();
  // Says whether `condition` came true in time.
  bool run_until(const std::function<bool()>& condition, Duration limit = 1h);

  // The daemon starts again after `downtime`.
  void crash();
  void reload();

  // Someone writes, on GitHub if the thread has a "#" and else in the chat.
  Trigger writes(const std::string& sender, const std::string& text,
                 const std::string& thread = issue);
  Trigger opens_issue(const std::string& sender, const std::string& text,
                      const std::string& thread = issue);
  // Maya writes, and the agent does all that it can.
  Trigger ask(const std::string& text = "@agent 29 February fails",
              const std::string& thread = issue);

  // An operator's command. Gives its answer, or "error: " and why.
  std::string command(const std::string& name, const Arguments& arguments = {});
  void send_command(const std::string& name, const Arguments& arguments, Done<std::string> done);

  // The next `times` calls of that name meet `mishap`; see the fakes for the names.
  void befall(const std::string& call, Mishap mishap, int times = 1);
  void fail(const std::string& call, ErrorKind kind, int times = 1);
  void mend(const std::string& call) { planned_.erase(call); }

  FakeChannel& channel_of(const std::string& thread);
  std::vector<std::string> replies(const std::string& thread = issue);
  // "working", "waiting review".
  std::string state(const std::string& ticket = "tk1");
  TriggerRecord stored(const Trigger& trigger);
  std::string status(const std::string& pointer);
  // The operator's search, as JSON.
  std::string search(const std::string& query);
  Store& store() { return *store_; }
  Engine& engine() { return *engine_; }

  Settings settings;
  Tools* tools = nullptr;
  std::map<std::string, Agent*> agents;
  std::string store_file = "/simulated/store.db";
  Duration downtime = 1s;
  bool loses_power = false;  // At a crash.
  int crashes = 0;
  std::map<std::string, int> calls;  // How often each was made.

  Timeline timeline;
  Disk disk{timeline};
  FakeChannel github;
  FakeChannel chat{timeline, "chat"};
  FakeForge forge{timeline, github};
  FakeMachine machine{timeline, forge};
  ScriptedModel router{timeline, "router", eager_router};
  ScriptedModel worker{timeline, "worker", diligent_worker};
  ScriptedModel reviewer{timeline, "reviewer", [](const Prompt&) { return Step{findings()}; }};
  ScriptedModel strong{timeline, "strong", diligent_worker};  // If `settings` name it.

 private:
  void boot();
  void bury();

  std::map<std::string, std::pair<Mishap, int>> planned_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Engine> engine_;
  bool started_ = false;
};

}  // namespace superagent::testing
