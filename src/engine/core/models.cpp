#include "core/models.hpp"

namespace superagent::engine {

std::string model_name_of(const Context& context, const Session& session) {
  const auto& named = context.settings.named_models;
  if (named.empty() || !session.ticket || session.role == SessionRole::reviewer) return "";
  std::string name = context.store.get<Ticket>(session.ticket).model;
  return named.contains(name) ? name : "";
}

const ModelTraits& traits_of(const Context& context, const Session& session) {
  const Settings& settings = context.settings;
  if (session.role == SessionRole::router) return settings.router_model;
  if (session.role == SessionRole::reviewer && settings.reviewer_model)
    return *settings.reviewer_model;
  const std::string name = model_name_of(context, session);
  return name.empty() ? settings.worker_model : settings.named_models.at(name);
}

}  // namespace superagent::engine
