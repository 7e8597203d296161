#include <fmt/core.h>

#include <set>

#include "superagent/app/config/normalise.hpp"
#include "superagent/app/config/sections.hpp"
#include "superagent/app/config/types.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/cron.hpp"

// What the agent takes up, when, and within what limits.
namespace superagent::app {
namespace {

using namespace types;

Result<> check_rule(const Node& node, Rule& rule) {
  const auto sender = rule.sender.value_or("");
  const bool untrusted = sender == "stranger" || sender == "bot" || sender.ends_with("[bot]");
  if (!untrusted || rule.standing != Standing::explicit_) return {};
  return node.closest({"standing"})
      .reject("No rule can make a stranger or a bot explicit.",
              R"(Use "inferred", or give that person write permission.)");
}

// Also a mail address or a chat id.
Result<std::string> sender(std::string_view typed) {
  typed = trim(typed);
  return normalise::any_case(typed.starts_with('@') ? typed.substr(1) : typed);
}

Type<Rule> rule() {
  using Target = Rule;
  auto keys = table<Target>({
      {"source", normalised("name", normalise::name), unset, FIELD(source), "Such as `github`."},
      {"kind", choice<TriggerKind>(), unset, FIELD(kind), "What happened."},
      {"sender", normalised("text", sender), unset, FIELD(sender),
       "`allowed`, `stranger`, `bot`, or a login."},
      {"mention", boolean(), unset, FIELD(mention), "Whether the agent is addressed."},
      {"standing", choice<Standing>(), required, FIELD(standing),
       "What a matching trigger becomes. A stranger's or bot's is never explicit."},
  });
  return then(std::move(keys), check_rule);
}

Type<ConfiguredSchedule> schedule() {
  using Target = ConfiguredSchedule;
  auto keys = table<Target>({
      {"name", words(), required, FIELD(name), "Unique among the schedules."},
      {"cron", words(), required, FIELD(cron), "Five fields, such as `0 9 * * 1-5`."},
      {"time_zone", words(), R"("UTC")", FIELD(time_zone), "An IANA name."},
      {"text", words(), required, FIELD(text), "The request."},
      {"repository", normalised("repository", normalise::repository), unset, FIELD(repository),
       "Where the work is done."},
  });
  return then(std::move(keys), [](const Node& node, Target& read) -> Result<> {
    if (auto next = next_cron_time(read.cron, "UTC", system_now()); !next) {
      return node.closest({"cron"}).reject(next.error());
    }
    if (auto next = next_cron_time(read.cron, read.time_zone, system_now()); !next) {
      return node.closest({"time_zone"}).reject(next.error());
    }
    return {};
  });
}

Result<> check_schedules(const Node& node, const Config& config) {
  std::set<std::string> names;
  for (const auto& schedule : config.settings.schedules) {
    const Node& entry = node.kind == NodeKind::list ? node.children[names.size()] : node;
    if (!names.insert(schedule.name).second) {
      return entry.closest({"name"}).reject("Another schedule has this name.", "Rename one.");
    }
    if (schedule.repository.empty()) continue;
    if (auto known = check_repository(config, schedule.repository); !known) {
      return entry.closest({"repository"}).reject(known.error());
    }
  }
  return {};
}

}  // namespace

Type<Policy> sections::policy() {
  using Target = Policy;
  return table<Target>({
      {"mode", choice<Mode>(), R"("observe")", FIELD(mode),
       "For inferred triggers. `observe` decides and records, but does nothing."},
      {"rules", list_of(rule()), "[]", FIELD(rules),
       "The first match wins, ahead of the defaults. A key that is left out matches all."},
  });
}

Type<Config> sections::schedules() {
  const auto list = list_of(schedule());
  return {list.shape, [read = list.read](const Node& node, Config& config) {
            auto result = read(node, config.settings.schedules);
            return result ? check_schedules(node, config) : result;
          }};
}

Type<Budget> sections::budget() {
  using Target = Budget;
  const auto dollars = number(0, 1e9);
  return table<Target>({
      {"ticket_requests", integer(1), "300", FIELD(ticket_requests),
       "Model requests for one ticket. `resume` renews them."},
      {"daily_tokens", integer(1, 1'000'000'000'000'000), "100_000_000", FIELD(daily_tokens),
       "Tokens in a day. Cached ones count by their price, or a tenth if there are no prices."},
      {"ticket_usd", dollars, unset, FIELD(ticket_usd), "US dollars for one ticket."},
      {"daily_usd", dollars, unset, FIELD(daily_usd), "US dollars in a day."},
      {"monthly_usd", dollars, unset, FIELD(monthly_usd), "US dollars in a month."},
      {"daily_silent_tickets", integer(0), "10", FIELD(daily_silent_tickets),
       "Tickets in a day that nobody asked for."},
  });
}

Type<Prompts> sections::prompts() {
  using Target = Prompts;
  return table<Target>({
      {"team", file_text(), unset, FIELD(team), "About the team, for the Router and workers."},
      {"policy", file_text(), unset, FIELD(policy), "Which inferred work the Router takes up."},
      {"styles", map_of("SOURCE", normalise::name, file_text()), unset, FIELD(styles),
       "How the Router writes, by source."},
  });
}

}  // namespace superagent::app
