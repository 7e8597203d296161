#include "superagent/app/wiring/adapters.hpp"

#include "superagent/adapters/git/local_forge.hpp"
#include "superagent/app/channels/channels.hpp"
#include "superagent/app/config/agents.hpp"
#include "superagent/app/forges/forges.hpp"
#include "tool_servers.hpp"

namespace superagent::app {
namespace {

std::map<std::string, proxy::Credential> credentials_of(const Config& config) {
  std::map<std::string, proxy::Credential> credentials;
  for (const auto& [name, entry] : config.credentials) credentials[name] = entry.credential;
  return credentials;
}

void announce_local_repositories(const Config& config, Intake& intake) {
  Delivery delivery;
  for (const auto& [name, path] : config.local_repositories) {
    delivery.repositories.push_back({.name = name, .forge = std::string{local_forge_name}});
  }
  intake.receive(std::move(delivery), [&intake](Result<Tally> stored) {
    intake.set_problem(std::string{local_forge_name},
                       stored ? std::nullopt : std::optional{stored.error()});
  });
}

}  // namespace

std::unique_ptr<Model> model_for(os::Loop& loop, os::HttpClient& http, const ModelConfig& config,
                                 llm::HiddenFault report) {
  auto model = llm::make_model(loop, http, config.options);
  if (config.fallback.empty()) return model;
  return llm::with_fallback(std::move(model), model_for(loop, http, config.fallback.front()),
                            system_now, std::move(report));
}

machine::Options machine_options(const Config& config, const std::filesystem::path& directory) {
  auto options = config.machine;
  options.hand = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "superagent-hand";
  options.directory = directory;
  options.prepare_logs = config.state_dir / "prepare-logs";
  return options;
}

Adapters::Adapters(os::Loop& loop, const Config& config, machine::Options options)
    : config_{config},
      http_{loop},
      router_{model_for(loop, http_, config.models.at("router"), reporter_for("models.router"))},
      worker_{model_for(loop, http_, config.models.at("worker"), reporter_for("models.worker"))},
      tool_servers_{make_tool_servers(loop, http_, config, options.directory)},
      mirrors_{git::make_mirrors(loop, options.directory / "mirrors")},
      local_{git::make_local_forge(loop, *mirrors_, config.local_repositories)},
      proxy_{proxy::make_proxy(loop, credentials_of(config))},
      machine_{machine::make_machine(loop, *proxy_, std::move(options))} {
  for (const ForgeConfig& forge : config.forges) {
    if (forge.repositories.empty()) continue;
    forges_.push_back({forge, forge.setup->make(loop, http_, *mirrors_, config)});
  }
  if (config.models.contains("reviewer"))
    reviewer_ =
        model_for(loop, http_, config.models.at("reviewer"), reporter_for("models.reviewer"));
  for (const auto& [name, traits] : config.settings.named_models) {
    const std::string section = "named_models." + name;
    named_models_[name] = model_for(loop, http_, config.models.at(section), reporter_for(section));
  }
  for (const acp::Options& agent : agent_options(config)) {
    agents_[agent.name] = acp::make_agent(loop, http_, *machine_, agent);
  }
  for (const auto& channel : config.channels) {
    sources_[channel->source] = channel->make({loop, http_, config, sources_});
  }
}

llm::HiddenFault Adapters::reporter_for(const std::string& section) {
  return [this, section](std::optional<Error> fault) {
    if (intake_) intake_->set_problem(section, std::move(fault));
  };
}

Ports Adapters::ports(Clock& clock) {
  Ports ports{clock, *router_, *worker_, *machine_};
  ports.reviewer_model = reviewer_.get();
  ports.tools = tool_servers_.get();
  ports.forges.emplace(local_forge_name, local_.get());
  for (const ActiveForge& forge : forges_) {
    ports.channels.emplace(forge.config.source, &forge.source->channel());
    ports.forges.emplace(forge.config.source, &forge.source->forge());
  }
  for (const auto& [name, source] : sources_) {
    if (Channel* channel = source->channel()) ports.channels.emplace(name, channel);
  }
  for (const auto& [name, agent] : agents_) ports.agents.emplace(name, agent.get());
  for (const auto& [name, model] : named_models_) ports.named_models.emplace(name, model.get());
  return ports;
}

Result<> Adapters::start(Intake& intake) {
  intake_ = &intake;
  if (!config_.local_repositories.empty()) announce_local_repositories(config_, intake);
  for (const auto& [name, source] : sources_) source->start(intake);
  if (tool_servers_) {
    tool_servers_->start([&intake](const std::string& server, std::optional<Error> problem) {
      intake.set_problem("mcp " + server, std::move(problem));
    });
  }
  for (const ActiveForge& forge : forges_) {
    if (auto started = forge.source->start(intake); !started) return started;
  }
  return {};
}

ForgeSource* Adapters::hosted_forge_of(const std::string& repository) const {
  if (forges_.empty() || config_.local_repositories.contains(repository)) return nullptr;
  for (const ActiveForge& forge : forges_) {
    if (forge.config.holds(repository)) return forge.source.get();
  }
  return forges_.front().source.get();
}

Forge& Adapters::forge_of(const std::string& repository) {
  ForgeSource* hosted = hosted_forge_of(repository);
  return hosted ? hosted->forge() : *local_;
}

}  // namespace superagent::app
