#pragma once

#include <filesystem>
#include <memory>

#include "superagent/adapters/proxy/proxy.hpp"
#include "superagent/os/loop.hpp"
#include "superagent/ports/machine.hpp"

namespace superagent::machine {

struct Options {
  std::filesystem::path hand;       // superagent-hand
  std::filesystem::path directory;  // Gets workspaces/, caches/, output/ and bundles/.
  std::int64_t job_memory_mb = 4096;
  std::int64_t job_processes = 1024;
  std::int64_t disk_reserve_mb = 1024;
  std::int64_t job_output_mb = 2048;  // A job that prints more is killed.
  std::int64_t cache_mb = 4096;       // A repository's cache that outgrows this starts afresh.
  Duration prepare_timeout = 30min;
  Duration service_timeout = 60s;
  // Told each host that the proxy refused, also during `prepare`.
  std::function<void(const std::string& repository, const std::string& host)> on_refusal;
  // By machine: the command that starts a hand there.
  std::map<std::string, std::vector<std::string>> launchers;
};

std::unique_ptr<Machine> make_machine(os::Loop& loop, proxy::Proxy& proxy, Options options);

// Starts an empty sandbox and runs a command in it. The error names the cause and the remedy.
void check_sandbox(os::Loop& loop, const Options& options, Done<> done);

}  // namespace superagent::machine
