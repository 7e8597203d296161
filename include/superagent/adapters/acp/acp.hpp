#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "superagent/adapters/llm/llm.hpp"
#include "superagent/adapters/machine/attach.hpp"
#include "superagent/ports/agent.hpp"

// Coding agents that speak the Agent Client Protocol, version 1.
namespace superagent::acp {

struct Options {
  std::string name;
  std::string command;  // For bash, in the sandbox.
  std::map<std::string, std::string> environment;
  std::vector<std::string> mounts;
  llm::Options model;
  std::int64_t context_tokens = 0;
  // With no model request, call of our tools or end of its turn for this long, it has hung.
  Duration stall = 30min;
  // The longest that it is kept waiting for us. Then its turn is cancelled, and taken up later.
  Duration hold = 30s;
};

std::unique_ptr<Agent> make_agent(os::Loop& loop, os::HttpClient& http, machine::Host& host,
                                  Options options);

}  // namespace superagent::acp
