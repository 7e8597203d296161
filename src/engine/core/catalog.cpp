#include "core/catalog.hpp"

#include "superagent/ports/agent.hpp"

namespace superagent::engine {

std::vector<std::string> Catalog::channels() const {
  std::vector<std::string> sources;
  for (const auto& [source, channel] : ports_.channels) sources.push_back(source);
  return sources;
}

int Catalog::max_words(const std::string& source) const {
  const Channel* channel = port_named(ports_.channels, source);
  return channel ? channel->max_words() : 0;
}

std::vector<Thread> Catalog::threads_at(const std::string& url) const {
  std::vector<Thread> threads;
  for (const auto& [source, channel] : ports_.channels) {
    if (auto thread = channel->thread_at(url)) threads.push_back(std::move(*thread));
  }
  return threads;
}

bool Catalog::has_attachments(const std::string& source, const std::string& text) const {
  const Channel* channel = port_named(ports_.channels, source);
  return channel && channel->has_attachments(text);
}

const ForgeReader* Catalog::reader_of(const std::string& forge) const {
  Forge* port = port_named(ports_.forges, forge);
  return port ? port->reader() : nullptr;
}

std::vector<const ForgeReader*> Catalog::readers() const {
  std::vector<const ForgeReader*> readers;
  for (const auto& [name, forge] : ports_.forges) {
    if (const ForgeReader* reader = forge->reader()) readers.push_back(reader);
  }
  return readers;
}

double Catalog::price_of(SessionRole role, const std::string& name, const Usage& usage) const {
  if (const Model* named = port_named(ports_.named_models, name)) return named->price_of(usage);
  if (role == SessionRole::reviewer && ports_.reviewer_model)
    return ports_.reviewer_model->price_of(usage);
  return (role == SessionRole::router ? ports_.router_model : ports_.worker_model).price_of(usage);
}

std::vector<ToolSpec> Catalog::outside_tools(const ToolUser& user) const {
  return ports_.tools->offered(user);
}

std::vector<std::string> Catalog::agent_mounts(const Ticket& ticket) const {
  const Agent* agent = port_named(ports_.agents, ticket.agent);
  return agent ? agent->mounts() : std::vector<std::string>{};
}

bool Catalog::is_agent_running(const Ticket& ticket) const {
  const Agent* agent = port_named(ports_.agents, ticket.agent);
  return agent && agent->is_running(ticket.id);
}

}  // namespace superagent::engine
