// A pod's way from its wish to its link.
#include "superagent/adapters/kubernetes/kubernetes.hpp"

#include <fmt/core.h>

#include "cluster.hpp"
#include "pod.hpp"
#include "superagent/base/text.hpp"

namespace superagent::kubernetes {
namespace {

constexpr Duration creation_gap = 2s;
// Longer than a pod takes to go.
constexpr Duration room_check_gap = 5s;

using Patience = machine::InstanceWish::Patience;

class Pod : public std::enable_shared_from_this<Pod> {
 public:
  Pod(const std::shared_ptr<Cluster>& cluster, machine::InstanceWish wish, Done<os::Command> ready)
      : cluster_{cluster},
        wish_{std::move(wish)},
        name_{fmt::format("superagent-{}-{}", wish_.purpose, random_hex(8))},
        ready_{std::move(ready)},
        deadline_{cluster->loop()},
        pause_{cluster->loop()},
        room_check_{cluster->loop()} {}
  Pod(const Pod&) = delete;
  ~Pod() {
    remove();
    if (const auto cluster = cluster_.lock(); cluster && is_passing_) --cluster->passing_pods;
  }

  void start(Duration timeout) {
    set_deadline(timeout);
    pause_.start(0ms, [this] { create(); });
    if (wish_.patience != Patience::full) check_room(timeout, false);
  }

 private:
  void set_deadline(Duration timeout) {
    deadline_.start(timeout, [this, timeout] {
      give_up({.cause = trouble_.empty()
                            ? "It was still on its way after " + format_duration(timeout) + "."
                            : trouble_});
    });
  }

  // It does not wait for tickets' own pods to go, since those may be waiting too.
  void check_room(Duration timeout, bool was_stuck) {
    room_check_.start(room_check_gap, [=, this] {
      const auto cluster = cluster_.lock();
      if (!cluster || !ready_) return;
      const bool is_stuck =
          !trouble_.empty() && (wish_.patience == Patience::brief || cluster->passing_pods == 0);
      if (is_stuck && was_stuck) return give_up({.cause = trouble_});
      if (!trouble_.empty() && !is_stuck) set_deadline(timeout);
      check_room(timeout, is_stuck);
    });
  }

  void create() {
    const auto cluster = cluster_.lock();
    if (!cluster) return;
    cluster->begin_change();
    cluster->create(
        name_, wish_.image,
        [&owner = *cluster, name = name_, weak = weak_from_this()](const Result<>& created) {
          const auto self = weak.lock();
          // Without the server's own refusal, it may have been made.
          const bool may_exist = created || (created.error().kind != ErrorKind::permanent &&
                                             !created.error().cause.contains("Error from server"));
          if (self && self->ready_) {
            self->exists_ = may_exist;
            created ? self->watch(owner) : self->after_refusal(created.error());
          } else if (may_exist) {
            owner.remove(name);
          }
          owner.end_change();
        });
  }

  void after_refusal(const Error& error) {
    if (error.kind != ErrorKind::transient) return give_up(error);
    trouble_ = error.cause;
    pause_.start(creation_gap, [this] { create(); });
  }

  void watch(Cluster& cluster) {
    auto watcher =
        os::Child::start(cluster.loop(), cluster.watch(name_), [this](const os::Exit& exit) {
          if (ready_)
            give_up({.cause = "It could not be watched. " + first_words(exit.errors, 600)});
        });
    if (!watcher) return give_up(watcher.error());
    watcher_ = std::move(*watcher);
    read_events();
  }

  void read_events() {
    watcher_->stdio()->read([weak = weak_from_this()](const Result<std::string_view>& bytes) {
      const auto self = weak.lock();
      if (self && self->ready_ && bytes && !bytes->empty()) self->take(*bytes);
    });
  }

  void take(std::string_view bytes) {
    unread_ += bytes;
    for (auto end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n')) {
      const PodState state = state_in(parse_json(std::string_view{unread_}.substr(0, end)));
      unread_.erase(0, end + 1);
      // A back-off says less than the failure before it.
      if (!state.trouble.starts_with("ImagePullBackOff") || trouble_.empty())
        trouble_ = state.trouble;
      if (state.has_ended)
        return give_up({.cause = trouble_.empty() ? "It ended at once." : trouble_});
      if (const auto cluster = cluster_.lock(); cluster && state.is_running) {
        is_passing_ = wish_.patience == Patience::while_its_kind_runs;
        cluster->passing_pods += is_passing_ ? 1 : 0;
        return answer(cluster->link(name_));
      }
    }
    read_events();
  }

  void give_up(Error error) {
    remove();
    error.cause = "No pod could be started. " + first_words(error.cause, 600);
    if (!error.cause.ends_with('.')) error.cause += '.';
    answer(std::unexpected{std::move(error)});
  }

  // From a timer, since the watcher cannot be destroyed while it calls.
  void answer(Result<os::Command> link) {
    if (!ready_) return;
    pause_.cancel();
    deadline_.start(0ms, [this, ready = std::exchange(ready_, {}), link = std::move(link)] {
      watcher_.reset();
      ready(link);
    });
  }

  void remove() {
    const auto cluster = cluster_.lock();
    if (cluster && std::exchange(exists_, false)) cluster->remove(name_);
  }

  std::weak_ptr<Cluster> cluster_;
  const machine::InstanceWish wish_;
  const std::string name_;
  Done<os::Command> ready_;
  bool exists_ = false;
  bool is_passing_ = false;
  std::string trouble_;
  std::string unread_;
  std::unique_ptr<os::Child> watcher_;
  os::Timer deadline_;
  os::Timer pause_;
  os::Timer room_check_;
};

class Pods final : public machine::Provisioner {
 public:
  Pods(os::Loop& loop, const Options& options, const std::string& owner, Duration start_timeout)
      : cluster_{std::make_shared<Cluster>(loop, options, owner)}, start_timeout_{start_timeout} {}

  Lease acquire(const machine::InstanceWish& wish, Done<os::Command> ready) override {
    const auto pod = std::make_shared<Pod>(cluster_, wish, std::move(ready));
    pod->start(start_timeout_);
    return pod;
  }

  void when_settled(std::function<void()> then) override {
    cluster_->when_settled(std::move(then));
  }

 private:
  std::shared_ptr<Cluster> cluster_;
  Duration start_timeout_;
};

}  // namespace

machine::MakeProvisioner pods(Options options) {
  return [options = std::move(options)](os::Loop& loop, const std::string& owner,
                                        Duration start_timeout) {
    return std::make_unique<Pods>(loop, options, owner, start_timeout);
  };
}

}  // namespace superagent::kubernetes
