#include "recall/forge_tools.hpp"

#include <algorithm>
#include <set>

#include "core/as_asked.hpp"
#include "core/queries.hpp"
#include "core/targets.hpp"
#include "present/forge_page.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/search_query.hpp"

namespace superagent::engine {
namespace {

// On whose behalf a session reads: a worker for its ticket, a Router for any input of its batch.
class Principal {
 public:
  Principal(Context& context, const Session& session)
      : context_{&context}, audience_{session.audience} {
    Store& store = context.store;
    if (session.ticket) {
      ticket_ = store.get<Ticket>(session.ticket);
      requests_.push_back(store.get<TriggerRecord>(ticket_->origin));
    }
    for (const Input& input : read_inputs(context, ticket_ ? ticket_->session : session.id)) {
      const TriggerId id = input.report && !ticket_
                               ? store.get<Ticket>(store.get<Report>(input.report).ticket).origin
                               : input.trigger;
      const auto request = id ? store.find<TriggerRecord>(id) : std::nullopt;
      if (request && (!ticket_ || request->is_explicit())) requests_.push_back(*request);
    }
  }

  const std::vector<TriggerRecord>& requests() const { return requests_; }

  // Empty if the batch comes from several.
  std::string home() const {
    if (ticket_) return home_of(*context_, *ticket_);
    std::set<std::string> homes;
    for (const TriggerRecord& request : requests_) homes.insert(home_of(*context_, request.thread));
    return homes.size() == 1 ? *homes.begin() : "";
  }

  Access access(const TriggerRecord& request, const std::string& repository) const {
    if (!ticket_) return access_to(*context_, request, audience_, repository);
    return request.id == ticket_->origin ? access_to(*context_, *ticket_, repository)
                                         : Access::none;
  }

  bool plainly_sees(const std::string& repository) const {
    return reader_of(*context_, repository) &&
           std::ranges::any_of(requests_, [&](const TriggerRecord& request) {
             return access(request, repository) == Access::granted;
           });
  }

  void sees(const Attempt& attempt, const std::string& repository, const Done<bool>& done,
            std::size_t at = 0) const {
    if (at == 0 && plainly_sees(repository)) return done(true);
    if (at == requests_.size()) return done(false);
    confirm_access(*context_, attempt, access(requests_[at], repository), requests_[at], repository,
                   then(done, [self = *this, attempt, repository, done, at](bool granted) {
                     granted ? done(true) : self.sees(attempt, repository, done, at + 1);
                   }));
  }

  PageWish wish_of(const Call& call) const {
    return {call.arguments.contains("offset") ? std::optional{call.number("offset")} : std::nullopt,
            call.room, AsAsked{*context_, requests_}.at()};
  }

  Shown show(ForgePage page, const std::string& repository) const {
    std::erase_if(page.entries, [&](const PageEntry& entry) {
      return !entry.repository.empty() && !plainly_sees(entry.repository);
    });
    const AsAsked asked{*context_, requests_};
    const auto is_later = [&](const PageEntry& entry) {
      const std::string& where = entry.repository.empty() ? repository : entry.repository;
      const ForgeReader* reader = reader_of(*context_, where);
      return asked.came_later(entry.note,
                              reader ? reader->thread_of(where, entry.number) : std::nullopt);
    };
    return {text_of_page(page, is_later), std::move(page.images)};
  }

 private:
  Context* context_;
  std::string audience_;
  std::optional<Ticket> ticket_;
  std::vector<TriggerRecord> requests_;
};

// An attachment that no thread is known to have is looked for in the request's own.
Target placed(Context& context, const Principal& principal, Target target) {
  if (!target.repository.empty()) return target;
  const auto thread = context.store.get<ThreadRecord>(principal.requests().front().thread);
  const auto own = parse_target(context, thread.url, "");
  if (own && own->number != 0) return {own->repository, own->number, "", target.attachment};
  target.repository = principal.home();
  return target;
}

// Goes on only if `principal` may see the repository.
void with_reader(Context& context, const Attempt& attempt, const Principal& principal,
                 const std::string& repository, const std::string& name, const Done<Shown>& done,
                 const std::function<void(ForgeReader&)>& next) {
  if (!reader_of(context, repository)) return done(unseen(name));
  ForgeReader* reader = attempt.forge(context.store, repository).reader();
  principal.sees(attempt, repository,
                 then(done, [=](bool sees) { sees ? next(*reader) : done(unseen(name)); }));
}

void view(Context& context, const Attempt& attempt, const Principal& principal, const Call& call,
          const Done<Shown>& done) {
  const std::string name = call.text("target");
  const auto parsed = parse_target(context, name, principal.home());
  if (!parsed) return done(std::unexpected{parsed.error()});
  const Target target = placed(context, principal, *parsed);
  const auto viewed = then(done, [=](std::optional<ForgePage> page) {
    if (!page) return done(unseen(name));
    done(principal.show(std::move(*page), target.repository));
  });
  const PageWish wish = principal.wish_of(call);
  with_reader(context, attempt, principal, target.repository, name, done,
              [=](ForgeReader& reader) { reader.view(target, wish, viewed); });
}

void list(Context& context, const Attempt& attempt, const Principal& principal, const Call& call,
          const Done<Shown>& done) {
  const auto query = parse_search_query(call.text("query"));
  if (!query) return done(std::unexpected{query.error()});
  const std::string repository = query->repository.empty() ? principal.home() : query->repository;
  if (repository.empty()) {
    return done(refuse("the query names no repository.", "Add `repo:owner/name`."));
  }
  const auto listed =
      then(done, [=](ForgePage page) { done(principal.show(std::move(page), repository)); });
  const PageWish wish = principal.wish_of(call);
  with_reader(context, attempt, principal, repository, repository, done,
              [=](ForgeReader& reader) { reader.list(repository, query->terms, wish, listed); });
}

}  // namespace

void read_forge(Context& context, const Attempt& attempt, const Call& call,
                const Done<Shown>& done) {
  const Principal principal{context, call.session};
  if (principal.requests().empty()) return done(refuse("no request waits for this."));
  (call.name == "view" ? view : list)(context, attempt, principal, call, done);
}

}  // namespace superagent::engine
