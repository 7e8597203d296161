#include "intake/references.hpp"

#include <algorithm>

#include "superagent/domain/audience.hpp"
#include "superagent/domain/references.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_references = 5;

class Collector {
 public:
  Collector(Context& context, const TriggerRecord& request)
      : context_{context},
        request_{request},
        home_{context.store.get<ThreadRecord>(request.thread)} {}

  // The requester's standing elsewhere is not for others to use.
  void add(std::string_view text, bool by_allowed, const std::string& relation = {}) {
    for (const std::string& name : references_in(text)) {
      if (found.size() == max_references) return;
      for (const Thread& thread : threads_named(name)) {
        const auto is_it = [&](const Reference& one) { return one.thread.key == thread.key; };
        if (thread.key == home_.key || std::ranges::any_of(found, is_it)) continue;
        const Access access = access_of(thread);
        if (access == Access::granted || (access == Access::if_allowed_there && by_allowed))
          found.push_back({thread, access, relation});
      }
    }
  }

  std::vector<Reference> found;

 private:
  std::vector<Thread> threads_named(const std::string& name) {
    if (name.contains("://")) return context_.catalog.threads_at(name);
    const auto target = parse_target(context_, name, home_of(context_, request_.thread));
    const auto thread =
        target
            ? reader_of(context_, target->repository)->thread_of(target->repository, target->number)
            : std::nullopt;
    return thread ? std::vector{*thread} : std::vector<Thread>{};
  }

  Access access_of(const Thread& thread) {
    if (!thread.repository.empty())
      return access_to(context_, request_, home_.audience, thread.repository);
    // Standing in a repository says nothing about a chat.
    return home_.repository.empty() && may_read(home_.audience, thread.audience) ? Access::granted
                                                                                 : Access::none;
  }

  Context& context_;
  const TriggerRecord& request_;
  ThreadRecord home_;
};

}  // namespace

std::vector<Reference> references_of(Context& context, const TriggerRecord& request,
                                     const Brief& brief) {
  if (request.role != Role::allowed) return {};
  Collector collector{context, request};
  collector.add(request.text, true);
  for (const InlineComment& comment : request.comments) collector.add(comment.text, true);
  if (!request.is_explicit()) return collector.found;
  const auto add_relatives = [&](bool parents) {
    for (const Relative& one : brief.relatives) {
      if ((one.relation == "parent") == parents) collector.add(one.url, true, one.relation);
    }
  };
  add_relatives(true);
  if (!brief.notes.empty())
    collector.add(brief.notes.front().text, brief.notes.front().role == Role::allowed);
  add_relatives(false);
  return collector.found;
}

}  // namespace superagent::engine
