#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "superagent/os/http_client.hpp"
#include "superagent/ports/tools.hpp"

// A client of the Model Context Protocol, for tools only.
namespace superagent::mcp {

struct ServerOptions {
  // Either a program, which is spoken to over its standard input and output...
  std::vector<std::string> command;
  std::string directory;
  std::map<std::string, std::string> env;
  std::map<std::string, std::string> secret_env;
  // ...or an address.
  std::string url;
  std::string token;

  std::vector<std::string> allow{"*"};    // Patterns of the server's own names for its tools.
  std::vector<std::string> repositories;  // Names or "owner/*". If empty, every ticket.
  bool unasked = false;                   // Also for tickets that nobody asked for.

  Duration timeout = 60s;        // Of a call.
  Duration start_timeout = 30s;  // To start, greet and list the tools.
  Duration idle = 5min;
};

struct Options {
  std::map<std::string, ServerOptions> servers;  // By a name that passes `check_server_name`.
  std::filesystem::path directory;               // Where tool lists outlast a restart.
  std::size_t max_bytes = SIZE_MAX;              // Of all the definitions that one ticket is shown.
  Duration first_wait = 10s;  // How long a list that was never seen holds up model requests.
  Duration recheck = 1min;    // The least time between tries of a failed server, apart from calls.
};

Result<> check_server_name(std::string_view name);

// Making it starts and contacts nothing.
class Client : public Tools {
 public:
  using OnProblem = std::function<void(const std::string& server, std::optional<Error> problem)>;

  // Asks each server for its tools, and lets it go again until one is called.
  virtual void start(OnProblem on_problem) = 0;
  // The same for one server, as a line of `doctor`. Needs no `start`.
  virtual void diagnose(const std::string& server, Done<std::string> done) = 0;
};

std::unique_ptr<Client> make_client(os::Loop& loop, os::HttpClient& http, Options options);

}  // namespace superagent::mcp
