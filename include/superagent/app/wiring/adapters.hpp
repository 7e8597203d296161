#pragma once

#include <memory>

#include "superagent/adapters/git/mirrors.hpp"
#include "superagent/adapters/mcp/mcp.hpp"
#include "superagent/app/config/config.hpp"
#include "superagent/engine/engine.hpp"
#include "superagent/os/http_client.hpp"
#include "superagent/ports/agent.hpp"
#include "superagent/ports/forge_source.hpp"
#include "superagent/ports/source.hpp"

namespace superagent::app {

inline constexpr std::string_view local_forge_name = "local";

std::unique_ptr<Model> model_for(os::Loop& loop, os::HttpClient& http, const ModelConfig& config,
                                 llm::HiddenFault report = {});

// The config's machine options, with the hand beside our own program.
machine::Options machine_options(const Config& config, const std::filesystem::path& directory);

struct ActiveForge {
  const ForgeConfig& config;
  std::unique_ptr<ForgeSource> source;
};

// Every adapter that the config asks for, wired together. Making them contacts nothing.
class Adapters {
 public:
  // Mirrors and workspaces go in `options.directory`.
  Adapters(os::Loop& loop, const Config& config, machine::Options options);

  Ports ports(Clock& clock);
  // Starts the sources.
  Result<> start(Intake& intake);

  const std::vector<ActiveForge>& forges() const { return forges_; }
  // The one that lists the repository, else the first; null if it is local, or there is none.
  ForgeSource* hosted_forge_of(const std::string& repository) const;
  const std::map<std::string, std::unique_ptr<Source>>& sources() const { return sources_; }
  machine::Host& machine() { return *machine_; }
  mcp::Client* tool_servers() { return tool_servers_.get(); }
  Forge& forge_of(const std::string& repository);

 private:
  llm::HiddenFault reporter_for(const std::string& section);

  const Config& config_;
  Intake* intake_ = nullptr;  // From the start on.
  os::HttpClient http_;
  std::unique_ptr<Model> router_;
  std::unique_ptr<Model> worker_;
  std::unique_ptr<Model> reviewer_;
  std::map<std::string, std::unique_ptr<Model>> named_models_;
  std::unique_ptr<mcp::Client> tool_servers_;
  std::unique_ptr<git::Mirrors> mirrors_;
  std::vector<ActiveForge> forges_;
  std::map<std::string, std::unique_ptr<Source>> sources_;
  std::unique_ptr<Forge> local_;
  std::unique_ptr<proxy::Proxy> proxy_;
  std::unique_ptr<machine::Host> machine_;
  std::map<std::string, std::unique_ptr<Agent>> agents_;
};

}  // namespace superagent::app
