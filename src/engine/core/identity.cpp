#include "core/identity.hpp"

#include <algorithm>
#include <deque>
#include <vector>

namespace superagent::engine {
namespace {

constexpr std::size_t max_vouching_repositories = 20;

// An account that gives its owner standing if it is allowed in every one of `repositories`.
struct Claim {
  Channel* channel;
  std::string login;
  std::vector<std::string> repositories;
};

void try_claims(std::deque<Claim> claims, const Done<Role>& done) {
  if (claims.empty()) return done(Role::stranger);
  const Claim claim = claims.front();
  claims.front().repositories.pop_back();
  claim.channel->identify(claim.repositories.back(), claim.login,
                          [claims, done](const Result<Role>& role) mutable {
                            const bool allowed = role == Role::allowed;
                            if (!role && role.error().kind != ErrorKind::permanent)
                              return done(role);
                            if (allowed && claims.front().repositories.empty())
                              return done(Role::allowed);
                            if (!allowed) claims.pop_front();
                            try_claims(std::move(claims), done);
                          });
}

// Outside a repository a person can ask for work in any, so a forge vouches only for someone who
// may ask in all of its repositories.
std::deque<Claim> other_claims(Context& context, const Attempt& attempt,
                               const TriggerRecord& trigger) {
  std::deque<Claim> claims;
  const auto person =
      context.settings.people.find(context.settings.person(trigger.source, trigger.sender));
  if (person == context.settings.people.end()) return claims;
  for (const Account& account : person->second) {
    Claim claim{attempt.channel(account.source), account.login};
    if (!claim.channel || account.source == trigger.source) continue;
    if (!context.catalog.has_forge(account.source)) claim.repositories.emplace_back();
    for (const RepositoryRecord& repository : context.store.repositories()) {
      if (repository.listed && repository.forge == account.source)
        claim.repositories.push_back(repository.name);
    }
    if (!claim.repositories.empty() && claim.repositories.size() <= max_vouching_repositories)
      claims.push_back(claim);
  }
  return claims;
}

}  // namespace

void identify(Context& context, const Attempt& attempt, const TriggerRecord& trigger,
              const std::string& repository, const Done<Role>& done) {
  Channel* channel = attempt.channel(trigger.source);
  if (!channel) return done(Role::stranger);
  channel->identify(
      repository, trigger.sender,
      [claims = other_claims(context, attempt, trigger), done](const Result<Role>& role) {
        if (role == Role::stranger || role == Role::unknown) return try_claims(claims, done);
        done(role);
      });
}

std::string forge_login(Context& context, const Account& account, const std::string& repository) {
  const std::string forge = context.store.repository(repository).value().forge;
  if (account.source == forge) return account.login;
  const auto person =
      context.settings.people.find(context.settings.person(account.source, account.login));
  if (person == context.settings.people.end()) return {};
  const auto there = std::ranges::find(person->second, forge, &Account::source);
  return there == person->second.end() ? "" : there->login;
}

}  // namespace superagent::engine
