#include "core/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/audiences.hpp"
#include "core/identity.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

std::optional<Target> target_at(Context& context, const std::string& url) {
  for (const ForgeReader* reader : context.catalog.readers()) {
    if (auto target = reader->target_at(url)) return target;
  }
  return std::nullopt;
}

// `rest` follows the repository's name.
std::optional<Target> target_in(const std::string& repository, std::string_view rest) {
  Target target{repository};
  if (rest.starts_with('#')) {
    const auto parsed = std::from_chars(rest.begin() + 1, rest.end(), target.number);
    rest = {parsed.ptr, rest.end()};
    if (target.number <= 0 || !(rest.empty() || rest.starts_with('/'))) return std::nullopt;
  }
  if (rest.starts_with('@')) target.part = "commit/";
  if (rest.starts_with('/') || rest.starts_with('@')) rest.remove_prefix(1);
  target.part += rest;
  return target;
}

}  // namespace

const ForgeReader* reader_of(Context& context, const std::string& repository) {
  const auto known = context.store.repository(repository);
  return known && known->listed ? context.catalog.reader_of(known->forge) : nullptr;
}

std::string home_of(Context& context, ThreadId thread) {
  const auto record = context.store.get<ThreadRecord>(thread);
  if (!record.repository.empty()) return record.repository;
  const auto open = repositories_open_to(context, record.audience);
  return open.size() == 1 ? open.front() : "";
}

std::string home_of(Context& context, const Ticket& ticket) {
  return ticket.repository.empty() ? home_of(context, ticket.thread) : ticket.repository;
}

Result<Target> parse_target(Context& context, std::string_view text, const std::string& home) {
  text = trim(text);
  std::optional<Target> target;
  const auto name = text.substr(0, text.find_first_of("#@/", text.find('/') + 1));
  const auto before_number = text.substr(0, text.find('#'));
  if (text.contains("://")) {
    target = target_at(context, std::string{text});
    if (target && target->repository.empty()) return *target;
  } else if (reader_of(context, lowercase(name))) {
    target = target_in(lowercase(name), text.substr(name.size()));
  } else if (before_number.empty() || before_number == text) {
    if (home.empty() && !before_number.contains('/')) {
      return refuse(fmt::format("`{}` names no repository.", clip(text, 200)),
                    "Write it like `owner/repo#12`.");
    }
    const bool is_number = text.find_first_not_of("0123456789") == text.npos;
    target = target_in(home, (is_number ? "#" : "") + std::string{text});
  }
  if (!target || !reader_of(context, target->repository)) return unseen(text);
  return *target;
}

std::unexpected<Error> unseen(std::string_view target) {
  return refuse(fmt::format("there is no `{}` that you may see.", clip(trim(target), 200)));
}

Access access_to(Context& context, const TriggerRecord& request, const std::string& readers,
                 const std::string& repository) {
  const auto thread = context.store.get<ThreadRecord>(request.thread);
  const std::string audience = context.audience_of(repository);
  if (!may_read(readers, audience) || !may_read(thread.audience, audience)) return Access::none;
  if (audience == public_audience || repository == thread.repository) return Access::granted;
  // Anyone can put an invitation into a calendar.
  if (request.kind == TriggerKind::calendar) return Access::none;
  if (thread.repository.empty()) {
    const bool may_ask = request.role == Role::allowed || request.role == Role::system;
    return may_ask ? Access::granted : Access::none;
  }
  // Standing in one repository says nothing about another.
  return request.role == Role::allowed ? Access::if_allowed_there : Access::none;
}

Access access_to(Context& context, const Ticket& ticket, const std::string& repository) {
  if (repository == ticket.repository) return Access::granted;
  return access_to(context, context.store.get<TriggerRecord>(ticket.origin),
                   readers_of(context, ticket), repository);
}

void confirm_access(Context& context, const Attempt& attempt, Access access,
                    const TriggerRecord& request, const std::string& repository,
                    const Done<bool>& done) {
  if (access != Access::if_allowed_there) return done(access == Access::granted);
  identify(context, attempt, request, repository, [done](const Result<Role>& role) {
    if (role || role.error().kind == ErrorKind::permanent) return done(role == Role::allowed);
    // The forge's own words would show that the repository exists.
    done(fail(ErrorKind::transient, "The forge does not answer just now."));
  });
}

}  // namespace superagent::engine
