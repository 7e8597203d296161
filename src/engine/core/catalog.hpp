#pragma once

#include <string>
#include <vector>

#include "superagent/engine/engine.hpp"
#include "superagent/ports/tools.hpp"

namespace superagent::engine {

// All that handlers may know of the ports. Nothing here waits, reads the disk or changes anything.
class Catalog {
 public:
  explicit Catalog(const Ports& ports) : ports_{ports} {}

  Time now() const { return ports_.clock.now(); }

  std::vector<std::string> channels() const;
  // If not, the source's replies stay in the store.
  bool has_channel(const std::string& source) const { return ports_.channels.contains(source); }
  // Zero for any number.
  int max_words(const std::string& source) const;
  std::vector<Thread> threads_at(const std::string& url) const;
  bool has_attachments(const std::string& source, const std::string& text) const;
  // Null if that forge has no issues.
  const ForgeReader* reader_of(const std::string& forge) const;
  std::vector<const ForgeReader*> readers() const;

  bool has_forge(const std::string& name) const { return ports_.forges.contains(name); }
  // `name` is that of a named model, or empty.
  double price_of(SessionRole role, const std::string& name, const Usage& usage) const;

  bool has_tool_servers() const { return ports_.tools != nullptr; }
  std::vector<ToolSpec> outside_tools(const ToolUser& user) const;

  std::vector<std::string> agent_mounts(const Ticket& ticket) const;
  bool is_agent_running(const Ticket& ticket) const;

 private:
  const Ports& ports_;
};

// Null if the config has none of that name.
template <class Port>
Port* port_named(const std::map<std::string, Port*>& ports, const std::string& name) {
  const auto found = ports.find(name);
  return found == ports.end() ? nullptr : found->second;
}

}  // namespace superagent::engine
