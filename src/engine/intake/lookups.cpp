// What routing has to ask channels: who a sender is, and how a thread reads.
#include "intake/lookups.hpp"

#include <algorithm>
#include <deque>

#include "core/attempt.hpp"
#include "core/audiences.hpp"
#include "intake/routing.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_links = 3;
constexpr int max_optional_failures = 3;
constexpr std::size_t scanned_bytes = 20'000;

struct Fetched {
  Thread thread;
  Brief brief;
};

// One after another. A thread that cannot be read leaves the request's own words, which still
// deserve an answer.
void fetch_briefs(const Attempt& attempt, std::deque<Trigger> wanted, std::vector<Fetched> fetched,
                  const Done<std::vector<Fetched>>& done) {
  if (wanted.empty()) return done(std::move(fetched));
  const Trigger request = std::move(wanted.front());
  wanted.pop_front();
  attempt.channel(request.thread.source)
      ->brief(request, [attempt, wanted, fetched, done,
                        thread = request.thread](Result<Brief> brief) mutable {
        if (!brief && brief.error().kind != ErrorKind::permanent)
          return done(std::unexpected{brief.error()});
        if (brief) fetched.push_back({thread, std::move(*brief)});
        fetch_briefs(attempt, std::move(wanted), std::move(fetched), done);
      });
}

Next keep_brief(Context& context, const TriggerRecord& request,
                const std::vector<Fetched>& fetched) {
  BriefRecord record{BriefId{request.id.value()}};
  std::vector<LinkedThread> linked;
  for (auto [thread, brief] : fetched) {
    const ThreadId id = know_thread(context, thread).id;
    // Whoever asked cannot have meant what a stranger added afterwards. On the request's own thread
    // a later edit is not hidden but asked about.
    const auto is_later = [&](const Note& note) {
      return note.role == Role::stranger &&
             (id == request.thread ? note.created_at : note.changed_at) > request.at;
    };
    if (!brief.notes.empty()) {
      Note& opening = brief.notes.front();
      // A stranger can open a pull request from any of our branches, which is no leave to push
      // there.
      if (brief.pull && opening.role == Role::stranger) brief.pull->from_fork = true;
      if (is_later(opening)) {
        brief.title.clear();
        opening.text = "(Withheld: it may have changed since the request.)";
      }
      brief.notes.erase(std::remove_if(brief.notes.begin() + 1, brief.notes.end(), is_later),
                        brief.notes.end());
    }
    if (id == request.thread) {
      record.brief = std::move(brief);
    } else {
      linked.push_back({id, std::move(brief.title), std::move(brief.notes)});
    }
  }
  record.brief.linked = std::move(linked);
  context.store.insert(record);
  return route(context, request.id);
}

}  // namespace

std::vector<Thread> linked_threads(Context& context, const TriggerRecord& trigger) {
  std::vector<Thread> threads;
  if (trigger.role != Role::allowed) return threads;
  const auto home = context.store.get<ThreadRecord>(trigger.thread);
  const std::string_view text = head(trigger.text, scanned_bytes);
  for (auto at = text.find("http"); at != text.npos && threads.size() < max_links;
       at = text.find("http", at)) {
    const auto end = std::find_if(text.begin() + at, text.end(), [](signed char byte) {
      // Bytes beyond ASCII are negative: Chinese follows a link with no space.
      return byte <= ' ' || std::string_view{"<>|)]\"'`,;"}.contains(byte);
    });
    std::string url{text.begin() + at, end};
    at += url.size();
    while (std::string_view{".!?:*"}.contains(url.back())) url.pop_back();
    for (const Thread& thread : context.catalog.threads_at(url)) {
      if (thread.key == home.key || std::ranges::count(threads, thread.key, &Thread::key) > 0)
        continue;
      // Standing in one repository says nothing about another, unless anyone may read that.
      const std::string audience = context.audience_of(thread.repository);
      const bool in_reach = home.repository.empty() || home.repository == thread.repository ||
                            audience == public_audience;
      if (in_reach && may_read(home.audience, audience)) threads.push_back(thread);
    }
  }
  return threads;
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
  const auto request = context.store.get<TriggerRecord>(effect.trigger);
  std::deque<Trigger> wanted;
  const Thread home = context.store.get<ThreadRecord>(request.thread).address();
  // A chat's history or a link that cannot be read must not hold up the answer. A repository's
  // thread must be read, since it says which commit is meant.
  const bool patient = attempt.failures() < max_optional_failures;
  if (context.catalog.has_channel(request.source) && !request.item.empty() &&
      (patient || !home.repository.empty())) {
    wanted.push_back({.key = request.key,
                      .thread = home,
                      .kind = request.kind,
                      .sender = request.sender,
                      .role = request.role,
                      .text = request.text,
                      .item = request.item,
                      .at = request.at});
  }
  if (patient) {
    for (const Thread& thread : linked_threads(context, request))
      wanted.push_back({.thread = thread, .at = request.at});
  }
  fetch_briefs(
      attempt, std::move(wanted), {},
      attempt.then<std::vector<Fetched>>([&context, request](const std::vector<Fetched>& fetched) {
        return keep_brief(context, request, fetched);
      }));
}

}  // namespace superagent::engine
