// What routing has to ask channels: who a sender is, and how a thread reads.
#include "intake/lookups.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/as_asked.hpp"
#include "core/audiences.hpp"
#include "intake/references.hpp"
#include "intake/routing.hpp"
#include "superagent/base/async.hpp"

namespace superagent::engine {
namespace {

constexpr int max_optional_failures = 3;

void withhold(Brief& brief, const std::function<bool(const Note&)>& is_later) {
  if (brief.notes.empty()) return;
  if (Note& opening = brief.notes.front(); is_later(opening)) {
    brief.title.clear();
    opening.version.clear();
    opening.text = "(Withheld: it may have changed since the request.)";
  }
  brief.notes.erase(std::remove_if(brief.notes.begin() + 1, brief.notes.end(), is_later),
                    brief.notes.end());
}

// On the request's own thread a later edit is not hidden but asked about.
Brief as_asked_at(Time asked_at, Brief brief) {
  const auto is_later = [=](const Note& note, Time time) {
    return note.role == Role::stranger && time > asked_at;
  };
  // A stranger can open a pull request from any of our branches, which is no leave to push there.
  if (brief.pull && !brief.notes.empty() && brief.notes.front().role == Role::stranger)
    brief.pull->from_fork = true;
  withhold(brief, [&](const Note& note) { return is_later(note, note.created_at); });
  std::erase_if(brief.reviews,
                [&](const ReviewNote& one) { return is_later(one.note, one.note.changed_at); });
  std::erase_if(brief.attachments,
                [&](const AttachedFile& one) { return is_later(one.note, one.note.changed_at); });
  return brief;
}

// One request's threads, read one after another.
class Fetching : public std::enable_shared_from_this<Fetching> {
 public:
  Fetching(Context& context, Attempt attempt, TriggerRecord request)
      : context_{context}, attempt_{std::move(attempt)}, request_{std::move(request)} {}

  // The steps hold only `this`; the last callback keeps it alive.
  void run(bool follow_up) {
    const Thread home = context_.store.get<ThreadRecord>(request_.thread).address();
    // A chat's history or a link that cannot be read must not hold up the answer. A repository's
    // thread must be read, since it says which commit is meant.
    const bool patient = attempt_.failures() < max_optional_failures;
    std::vector<Step> steps;
    if (context_.catalog.has_channel(request_.source) && !request_.item.empty() &&
        (patient || !home.repository.empty())) {
      const Trigger wanted{.key = request_.key,
                           .thread = home,
                           .kind = request_.kind,
                           .sender = request_.sender,
                           .role = request_.role,
                           .text = request_.text,
                           .item = request_.item,
                           .at = request_.at,
                           .standing = follow_up ? std::nullopt : std::optional{request_.standing}};
      steps.emplace_back([this, wanted](const Done<>& done) {
        fetch(wanted, done, [this](Brief brief) { own_ = std::move(brief); });
      });
    }
    if (patient) steps.emplace_back(std::bind_front(&Fetching::fetch_references, this, follow_up));
    in_turn(std::move(steps), attempt_.then([self = shared_from_this()] { return self->keep(); }));
  }

 private:
  // A thread that cannot be read leaves the request's own words, which still deserve an answer.
  void fetch(const Trigger& wanted, const Done<>& done, const std::function<void(Brief)>& take) {
    attempt_.channel(wanted.thread.source)->brief(wanted, [done, take](Result<Brief> brief) {
      if (!brief && brief.error().kind != ErrorKind::permanent)
        return done(std::unexpected{brief.error()});
      if (brief) take(std::move(*brief));
      done({});
    });
  }

  void fetch_reference(const Reference& one, const Done<>& done) {
    const auto take = [this, one](Brief brief) { others_.emplace_back(one, std::move(brief)); };
    confirm_access(context_, attempt_, one.access, request_, one.thread.repository,
                   then(done, [=, this](bool may_see) {
                     may_see ? fetch({.thread = one.thread, .at = request_.at}, done, take)
                             : done({});
                   }));
  }

  void fetch_references(bool follow_up, const Done<>& done) {
    std::vector<Step> steps;
    for (const Reference& one : references_of(context_, request_, follow_up ? Brief{} : own_))
      steps.emplace_back(std::bind_front(&Fetching::fetch_reference, this, one));
    in_turn(std::move(steps), done);
  }

  Next keep() const {
    BriefRecord record{BriefId{request_.id.value()}, as_asked_at(request_.at, own_)};
    const AsAsked asked{context_, {request_}};
    for (auto other : others_) {
      const Reference& reference = other.first;
      Brief& brief = other.second;
      withhold(brief, [&](const Note& note) { return asked.came_later(note, reference.thread); });
      record.brief.linked.push_back({know_thread(context_, reference.thread).id,
                                     std::move(brief.title), std::move(brief.notes),
                                     std::move(brief.facts), brief.left_out, reference.relation});
    }
    context_.store.insert(record);
    return route(context_, request_.id);
  }

  Context& context_;
  Attempt attempt_;
  TriggerRecord request_;
  Brief own_;
  std::vector<std::pair<Reference, Brief>> others_;
};

}  // namespace

bool needs_more_than_its_words(Context& context, const TriggerRecord& trigger) {
  if (trigger.role != Role::allowed) return false;
  const auto has_files = [&](const std::string& text) {
    return context.catalog.has_attachments(trigger.source, text);
  };
  return has_files(trigger.text) ||
         std::ranges::any_of(trigger.comments, has_files, &InlineComment::text) ||
         std::ranges::any_of(trigger.comments, &InlineComment::is_reply) ||
         !references_of(context, trigger, {}).empty();
}

void perform(Context& context, const Attempt& attempt, const effect::Identify& effect) {
  const auto trigger = context.store.get<TriggerRecord>(effect.trigger);
  identify(context, attempt, trigger, context.store.get<ThreadRecord>(trigger.thread).repository,
           attempt.then<Role>([&context, effect](Role role) {
             context.change<TriggerRecord>(effect.trigger,
                                           [&](TriggerRecord& stored) { stored.role = role; });
             return Next{route(context, effect.trigger)};
           }));
}

void perform(Context& context, const Attempt& attempt, const effect::FetchBrief& effect) {
  std::make_shared<Fetching>(context, attempt, context.store.get<TriggerRecord>(effect.trigger))
      ->run(effect.follow_up);
}

}  // namespace superagent::engine
