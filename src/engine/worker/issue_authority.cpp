#include "worker/issue_authority.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/identity.hpp"
#include "pulls/consent.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

std::string opened_topic(const Target& issue) {
  return fmt::format("opened {}#{}", issue.repository, issue.number);
}

// Less what its author only quotes or pastes. A Router worded a schedule that was asked for.
std::string own_words(Context& context, const TriggerRecord& trigger) {
  if (trigger.kind == TriggerKind::schedule && context.catalog.has_channel(trigger.source))
    return {};
  std::string text = trigger.text;
  for (const InlineComment& comment : trigger.comments) text += "\n" + comment.text;
  std::string own;
  bool is_code = false;
  for (const std::string& line : split(text, '\n')) {
    const auto start = trim(line);
    is_code ^= start.starts_with("```") || start.starts_with("~~~");
    if (!is_code && !start.starts_with('>')) own += lowercase(line) + " ";
  }
  return own;
}

bool names(Context& context, const TriggerRecord& trigger, const Ticket& ticket,
           const Target& wanted) {
  std::string text = own_words(context, trigger);
  // Bytes beyond ASCII are negative: Chinese follows a reference with no space.
  const auto separates = [](signed char byte) {
    return byte < ' ' || std::string_view{"<>|()[]\"'`,;*!?"}.contains(byte);
  };
  std::ranges::replace_if(text, separates, ' ');
  std::string home = home_of(context, trigger.thread);
  // As in "close #4 in widgets", said in a chat.
  if (home.empty()) {
    const auto name = wanted.repository.substr(wanted.repository.find('/') + 1);
    home = text.contains(name) ? wanted.repository : ticket.repository;
  }
  const std::string number = std::to_string(wanted.number);
  return std::ranges::any_of(split(text, ' '), [&](const std::string& word) {
    if (!word.contains(number) || !(word.contains('#') || word.contains("://"))) return false;
    const auto target =
        parse_target(context, word.substr(0, word.find_last_not_of(".:") + 1), home);
    return target && target->repository == wanted.repository && target->number == wanted.number;
  });
}

}  // namespace

Authority::Authority(Context& context, Ticket ticket)
    : context_{context}, ticket_{std::move(ticket)}, words_{words_to(context, ticket_)} {}

bool Authority::covers(const Target& target) const {
  const auto thread =
      reader_of(context_, target.repository)->thread_of(target.repository, target.number);
  const auto known =
      thread ? context_.store.thread_by_key(thread->source, thread->key) : std::nullopt;
  const auto asks_about_it = [&](const TriggerRecord& words) {
    // A worker can subscribe to any thread, so a mere remark there is not enough.
    const bool is_there = known && words.thread == known->id && words.is_explicit();
    return is_there || names(context_, words, ticket_, target);
  };
  const auto pulls = context_.store.pulls_of(ticket_.id);
  return (known && std::ranges::count(pulls, known->id, &PullRecord::thread) > 0) ||
         context_.store.has_topic(ticket_.id, opened_topic(target)) ||
         std::ranges::any_of(words_, asks_about_it);
}

bool Authority::has_named(const std::string& label) const {
  return std::ranges::any_of(words_, [&](const TriggerRecord& words) {
    return own_words(context_, words).contains(lowercase(label));
  });
}

std::vector<std::string> Authority::logins_in(const std::string& repository) const {
  std::vector<std::string> logins;
  for (const TriggerRecord& words : words_) {
    const auto login = forge_login(context_, {words.source, words.sender}, repository);
    if (!login.empty() && std::ranges::count(logins, login) == 0) logins.push_back(login);
  }
  return logins;
}

void Authority::note_opened(Context& context, TicketId ticket, const Target& issue) {
  context.store.add_topic(ticket, opened_topic(issue));
}

}  // namespace superagent::engine
