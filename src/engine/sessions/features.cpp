#include "sessions/features.hpp"

#include <ranges>

#include "core/models.hpp"
#include "core/queries.hpp"
#include "present/mandate.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {

Features features_of(Context& context, const Session& session) {
  const Settings& settings = context.settings;
  Features features{std::string{name_of(session.role)}};
  const auto add = [&](const char* name, bool present) {
    if (present) features.emplace(name);
  };
  add("models", !settings.named_models.empty());
  add("forge", !context.catalog.readers().empty());
  if (!session.ticket) {
    for (const std::string& source : context.catalog.channels()) {
      features.insert(source);
      add("chat", context.catalog.max_words(source) > 0);
    }
    return features;
  }
  const auto ticket = context.store.get<Ticket>(session.ticket);
  const Recipe& recipe = settings.of(ticket.repository).recipe;
  const bool has_workspace = !ticket.repository.empty();
  add("workspace", has_workspace);
  add("test", has_workspace && !recipe.test.empty());
  add("credentials", has_workspace && !recipe.credentials.empty());
  add("resolve", context.settings.of(ticket.repository).resolve_threads);
  add("theirs", in_place(ticket));
  add("subject", ticket.subject.has_value());
  add("issues", !ticket.speculative && !context.catalog.readers().empty());
  add("unasked", !context.store.get<TriggerRecord>(ticket.origin).is_explicit());
  add("machines", !session.reviewing && !settings.machines.empty() &&
                      !visitable_machines(context, ticket).empty());
  add("subagents", settings.subagent_depth > 0);
  add("servers", context.catalog.has_tool_servers());
  add("patch", traits_of(context, session).patches);
  return features;
}

std::string fit_prompt(std::string_view prompt, const Features& features) {
  std::string fitted;
  for (const auto& whole : std::views::split(prompt, '\n')) {
    std::string_view line{whole.begin(), whole.end()};
    if (line.starts_with('{')) {
      const auto end = line.find("} ");
      if (!meets(features, line.substr(1, end - 1))) continue;
      line.remove_prefix(end + 2);
    }
    if (!line.empty() || !fitted.ends_with("\n\n")) fitted.append(line).append("\n");
  }
  return std::string{trim(fitted)} + "\n";
}

}  // namespace superagent::engine
