#pragma once

#include <string>

#include "superagent/domain/settings.hpp"

namespace superagent {

enum class Route {
  drop,     // Stored, and shown to no model unless it asks.
  context,  // Joins the subscribed workers' next request, and wakes nobody.
  workers,
  router,
  review,  // Starts a ticket that reviews the pull request.
};

// What policy may look at. A trigger's text never gives it standing.
struct Situation {
  std::string source;
  TriggerKind kind = TriggerKind::message;
  std::string sender;
  Role role = Role::unknown;
  Addressee addressee = Addressee::nobody;
  std::optional<Standing> given;  // By one of the operator's own sources.
  bool bare_approval = false;
  bool subscribed = false;
  bool reviews_pulls = false;
};

struct Ruling {
  Standing standing = Standing::ignore;
  Route route = Route::drop;
  std::string reason;
};

// What a forge says of a thread, rather than what someone wrote there.
bool is_forge_news(TriggerKind kind);
bool opens_or_closes(TriggerKind kind);

// Role::unknown is treated as a stranger.
Ruling rule_on(const Situation& situation, const Policy& policy);

// Whether the sender must be looked up before `rule_on` can be believed.
bool needs_identity(const Situation& situation, const Policy& policy);

// The requests that need no model.
enum class Keyword { none, stop, resume, yes };
Keyword keyword_of(std::string_view words);

}  // namespace superagent
