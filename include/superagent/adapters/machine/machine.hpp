#pragma once

#include <filesystem>
#include <memory>

#include "superagent/adapters/machine/attach.hpp"
#include "superagent/adapters/machine/provisioner.hpp"
#include "superagent/adapters/proxy/proxy.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::machine {

// How to reach a hand on another machine.
struct Launcher {
  std::vector<std::string> command;
  bool in_pool = false;            // It keeps workspaces. Otherwise it shares one folder.
  Duration start_timeout = 30s;    // Until the hand's first word.
  Duration silence_timeout = 60s;  // After which both sides take the link for lost.
  MakeProvisioner on_demand;       // In place of `command`: each workspace gets an instance.
};

struct Options {
  std::filesystem::path hand;       // superagent-hand
  std::filesystem::path directory;  // Gets workspaces/, snapshots/, output/, kept/ and more.
  std::int64_t job_memory_mb = 4096;
  std::int64_t job_processes = 1024;
  std::int64_t disk_reserve_mb = 1024;
  std::int64_t job_output_mb = 2048;  // A job that prints more is killed.
  std::int64_t cache_mb = 4096;       // Larger download caches are not passed on.
  std::int64_t archive_mb = 100;      // A workspace whose archive would be larger is kept whole.
  std::int64_t image_mb = 10'240;     // A larger image is refused.
  Duration prepare_timeout = 30min;
  Duration service_timeout = 60s;
  std::optional<std::vector<std::string>> vouched_hosts;  // As in proxy::Access.
  // If set, the trusted commit's `prepare` has these in place of the recipe's `network`, and no
  // other program has the recipe's credentials.
  std::optional<std::vector<std::string>> prepare_network;
  // Told each host that the proxy refused, also during `prepare`.
  std::function<void(const std::string& repository, const std::string& host)> on_refusal;
  // Called if a mirror lacks the commit that a workspace needs, as after it was deleted.
  std::function<void(const Workspace&, Done<>)> fetch_mirror;
  std::map<std::string, Launcher> launchers;  // By machine.
  // Told at this interval how a `prepare` is getting on, and then with no text that it is over.
  std::function<void(TicketId, const std::string& progress)> on_progress;
  Duration progress_interval = 10s;
  std::function<void()> on_built;  // Told when a ticket's workspace has been built.
  std::filesystem::path
      prepare_logs;  // Where those of failed runs stay. By default in `directory`.
};

std::unique_ptr<Host> make_machine(os::Loop& loop, proxy::Proxy& proxy, Options options);

// Starts an empty sandbox and runs a command in it. The error names the cause and the remedy.
void check_sandbox(os::Loop& loop, const Options& options, Done<> done);

}  // namespace superagent::machine
