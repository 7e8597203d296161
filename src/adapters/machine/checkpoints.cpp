#include "checkpoints.hpp"

#include "archiving.hpp"

namespace superagent::machine {
namespace {

constexpr Duration fingerprint_timeout = 5min;

WorkspaceRuntime* runtime_of(const std::weak_ptr<ActiveWorkspace>& active) {
  return active.expired() ? nullptr : active.lock()->runtime_if_open();
}

}  // namespace

void Checkpoints::save(TicketId ticket, const std::weak_ptr<ActiveWorkspace>& active,
                       Done<std::string> done) {
  queue_.enqueue(ticket.str(), [=, this](const os::KeyedQueue::Release& release) {
    const Done<std::string> end = lifetime_.guard([=, this](const Result<std::string>& result) {
      release();
      if (result) return done(result);
      const ErrorKind kind = result.error().kind;
      if (kind != ErrorKind::permanent) forget(ticket);
      if (kind == ErrorKind::permanent || kind == ErrorKind::needs_operator) {
        return done(
            "\n[superagent: Your work could not be saved, so the changes from now on are lost "
            "when this sandbox ends. Remove or ignore large files, or publish. " +
            result.error().cause + "]\n");
      }
      // If we closed it ourselves, it was saved just before.
      done(runtime_of(active) ? result : "");
    });
    WorkspaceRuntime* runtime = runtime_of(active);
    if (!runtime) return end("");
    runtime->ask(
        {.arguments = {wire::hand_path, "fingerprint"}}, fingerprint_timeout,
        lifetime_.guard(then(end, [=, this](const WorkspaceRuntime::Answer& answer) {
          WorkspaceRuntime* still = runtime_of(active);
          if (!still) return end("");
          // What has been published need not be kept.
          const auto fingerprint = answer.output + still->workspace().commit;
          if (std::exchange(saved_[ticket], fingerprint) == fingerprint && answer.ending.ok())
            return end("");
          save_work(*still, then(end, [end](const KeptWork&) { end(""); }));
        })));
  });
}

}  // namespace superagent::machine
