#include "core/context.hpp"

#include "superagent/domain/audience.hpp"

namespace superagent::engine {

Channel* Context::channel_of(const std::string& source) const {
  const auto found = ports.channels.find(source);
  return found == ports.channels.end() ? nullptr : found->second;
}

std::string Context::audience_of(const std::string& repository) const {
  if (const auto& named = settings.of(repository).audience; !named.empty()) return named;
  const auto known = store.repository(repository);
  return std::string{known && known->is_public ? public_audience : team_audience};
}

std::string Context::marker(const std::string& name) const {
  return store.fact(fact::instance).value() + "-" + name;
}

bool Context::first_time(const std::string& key) {
  if (store.fact(fact::said + key)) return false;
  store.set_fact(fact::said + key, "");
  return true;
}

void Context::unsay(const std::string& prefix) { store.erase_facts(fact::said + prefix); }

}  // namespace superagent::engine
