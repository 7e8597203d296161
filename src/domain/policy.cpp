#include "superagent/domain/policy.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <cstdint>
#include <iterator>
#include <locale>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

bool sender_matches(const std::string& wanted, const Situation& situation) {
  const Role role = situation.role;
  if (wanted == "allowed") return role == Role::allowed;
  if (wanted == "stranger") return role == Role::stranger || role == Role::unknown;
  if (wanted == "bot") return role == Role::bot || role == Role::review_bot;
  return equal_ignoring_case(wanted, situation.sender);
}

bool matches(const Rule& rule, const Situation& situation) {
  // A rule about people's messages must not keep a ticket from hearing of its own pull request.
  if (is_forge_news(situation.kind) && situation.subscribed &&
      (!rule.kind || opens_or_closes(situation.kind)))
    return false;
  return (!rule.source || *rule.source == situation.source) &&
         (!rule.kind || *rule.kind == situation.kind) &&
         (!rule.sender || sender_matches(*rule.sender, situation)) &&
         (!rule.mention || *rule.mention == (situation.addressee == Addressee::agent));
}

const char* why_no_mention(Addressee addressee) {
  if (addressee == Addressee::quoted)
    return "it names the agent only inside a quote, code or a link, which is no mention";
  return addressee == Addressee::others ? "it is addressed to other people, not to the agent"
                                        : "it does not mention the agent";
}

bool wants_review(const Situation& situation) {
  return situation.reviews_pulls && situation.kind == TriggerKind::pull_opened &&
         !situation.subscribed;
}

Ruling default_standing(const Situation& situation) {
  const auto with = [](Standing standing, const char* reason) {
    return Ruling{.standing = standing, .reason = reason};
  };
  if (is_forge_news(situation.kind)) {
    return situation.subscribed ? with(Standing::inferred, "news of a followed thread")
                                : with(Standing::ignore, "no ticket follows the thread");
  }
  if (situation.role == Role::review_bot && situation.subscribed) {
    return with(Standing::inferred, "a listed review bot on a followed thread");
  }
  if (situation.role == Role::bot || situation.role == Role::review_bot) {
    return with(Standing::ignore, "the sender is a bot");
  }
  if (situation.kind == TriggerKind::calendar && situation.role == Role::system)
    return with(Standing::inferred, "an event of a configured calendar");
  const bool mention = situation.addressee == Addressee::agent;
  if (wants_review(situation) && !(mention && situation.role == Role::allowed))
    return with(Standing::inferred, "review_pulls is on");
  const bool opens = situation.kind == TriggerKind::issue_opened ||
                     situation.kind == TriggerKind::message ||
                     situation.kind == TriggerKind::calendar;
  if (!mention && !opens && !situation.subscribed) {
    return with(Standing::ignore, why_no_mention(situation.addressee));
  }
  if (situation.role != Role::allowed) {
    return with(Standing::ignore, "the sender is not allowed to ask");
  }
  if (mention) return with(Standing::explicit_, "an allowed person addressed the agent");
  if (situation.subscribed)
    return with(Standing::inferred, "an allowed person wrote on a followed thread");
  return with(Standing::inferred, situation.addressee == Addressee::quoted
                                      ? why_no_mention(situation.addressee)
                                      : "an allowed person wrote without a mention");
}

Ruling standing_of(const Situation& situation, const Policy& policy) {
  if (situation.role == Role::self) return {.reason = "the agent's own message"};
  if (situation.kind == TriggerKind::edited) return {.reason = "an edit that adds no mention"};
  if (situation.given) return {.standing = *situation.given, .reason = "as its source said"};
  for (const Rule& rule : policy.rules) {
    if (!matches(rule, situation)) continue;
    const bool too_high = rule.standing == Standing::explicit_ && situation.role != Role::allowed;
    return {.standing = too_high ? Standing::inferred : rule.standing,
            .reason = fmt::format("policy rule {}", &rule - policy.rules.data() + 1)};
  }
  return default_standing(situation);
}

Route route_on_followed_thread(const Situation& situation, Standing standing) {
  const Role role = situation.role;
  if (role != Role::allowed && role != Role::system && role != Role::review_bot) return Route::drop;
  if (standing == Standing::explicit_) return Route::workers;
  const bool aside = role == Role::allowed && situation.addressee == Addressee::others;
  return aside || situation.bare_approval ? Route::context : Route::workers;
}

}  // namespace

bool opens_or_closes(TriggerKind kind) {
  return kind == TriggerKind::closed || kind == TriggerKind::reopened;
}

bool is_forge_news(TriggerKind kind) {
  return kind == TriggerKind::check || kind == TriggerKind::conflict ||
         kind == TriggerKind::pushed || opens_or_closes(kind);
}

Ruling rule_on(const Situation& situation, const Policy& policy) {
  Ruling ruling = standing_of(situation, policy);
  if (ruling.standing == Standing::ignore) return ruling;

  if (situation.subscribed) {
    ruling.route = route_on_followed_thread(situation, ruling.standing);
    if (ruling.route == Route::drop) ruling.reason += ", but this sender never wakes a worker";
  } else if (ruling.standing == Standing::inferred && wants_review(situation)) {
    ruling.route = Route::review;
  } else if (ruling.standing == Standing::inferred && policy.mode == Mode::off) {
    ruling.reason += ", and policy.mode is off";
  } else {
    ruling.route = Route::router;
  }
  return ruling;
}

bool needs_identity(const Situation& situation, const Policy& policy) {
  if (situation.role != Role::unknown) return false;
  Situation as_allowed = situation;
  as_allowed.role = Role::allowed;
  return rule_on(situation, policy).route != Route::drop ||
         rule_on(as_allowed, policy).route != Route::drop;
}

Keyword keyword_of(std::string_view words) {
  static const std::locale unicode{"C.UTF-8"};
  std::string word;
  for (const char32_t point : utf8::utf8to32(lowercase(valid_utf8(words)))) {
    // "stop?" is a question.
    const bool asks = !word.empty() && (point == U'?' || point == U'？');
    if (asks || std::isalnum(static_cast<wchar_t>(point), unicode)) {
      utf8::append(static_cast<std::uint32_t>(point), std::back_inserter(word));
    }
  }
  for (const std::string_view wrapper : {"please", "请"}) {
    if (word.starts_with(wrapper)) word.erase(0, wrapper.size());
    if (word.ends_with(wrapper)) word.resize(word.size() - wrapper.size());
  }
  if (word == "stop" || word == "停止") return Keyword::stop;
  if (word == "continue" || word == "继续") return Keyword::resume;
  if (word == "yes" || word == "同意") return Keyword::yes;
  return Keyword::none;
}

}  // namespace superagent
