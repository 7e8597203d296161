#include "cluster.hpp"

#include <fmt/core.h>

#include "pod.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/address.hpp"
#include "superagent/os/url.hpp"
#include "superagent/wire/messages.hpp"

namespace superagent::kubernetes {
namespace {

constexpr const char* owner_label = "superagent/daemon";
constexpr const char* run_label = "superagent/run";
constexpr Duration removal_gap = 2s;
constexpr Duration sweep_gap = 1min;

Error error_in(const os::Exit& exit) {
  const auto said = exit.timed_out ? "kubectl got no answer." : first_words(exit.errors, 600);
  if (said.contains("exceeded quota") || said.contains("(Conflict)"))
    return {ErrorKind::transient, said};
  const char* remedy = said.contains("cannot ") && said.contains("(Forbidden)")
                           ? "Give the daemon the Role in config/kubernetes/workers.yaml."
                           : "";
  return {ErrorKind::needs_operator, said, remedy};
}

}  // namespace

Cluster::Cluster(os::Loop& loop, Options options, std::string owner)
    : loop_{loop},
      options_{std::move(options)},
      owner_{std::move(owner)},
      run_{random_hex(12)},
      pods_path_{fmt::format("/api/v1/namespaces/{}/pods", options_.name_space)} {
  after(0ms, [this] { sweep(); });
}

Cluster::~Cluster() {
  if (!basis_) return;
  os::Loop loop;
  os::run(loop, kubectl(deletion_of(fmt::format("{}={}", run_label, run_))), {.timeout = 3s},
          [&loop](const auto&) { loop.stop(); });
  loop.run();
}

os::Command Cluster::kubectl(const std::vector<std::string>& arguments) const {
  os::Command command{.arguments = options_.kubectl};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

void Cluster::ask(const std::vector<std::string>& arguments, std::string input,
                  Done<std::string> done) {
  os::run(loop_, kubectl(arguments), {.input = std::move(input)},
          lifetime_.guard([done = std::move(done)](Result<os::Exit> exit) {
            if (!exit) return done(fail(exit.error().kind, exit.error().cause, "Install kubectl."));
            if (!exit->ok()) return done(std::unexpected{error_in(*exit)});
            done(std::move(exit->output));
          }));
}

void Cluster::after(Duration delay, std::function<void()> task) {
  const auto timer = timers_.emplace(timers_.end(), loop_);
  timer->start(delay, [this, timer, task = std::move(task)] {
    task();
    timers_.erase(timer);
  });
}

std::vector<std::string> Cluster::deletion_of(const std::string& selector) const {
  return {"delete",     "pods",  "--wait=false", "--namespace", options_.name_space,
          "--selector", selector};
}

void Cluster::sweep() {
  ask(deletion_of(fmt::format("{}={},{}!={}", owner_label, owner_, run_label, run_)), {},
      [this](const Result<std::string>& swept) {
        if (swept) return;
        log::warning("Pods that an earlier run may have left were not removed. {}",
                     swept.error().message());
        after(sweep_gap, [this] { sweep(); });
      });
}

// The API server is the one address that surely listens, so it shows an open network.
void Cluster::with_basis(Done<> done) {
  if (basis_) return done({});
  readings_.join("", std::move(done), [this](const Done<>& read) {
    ask({"get", "--raw", "/api"}, {}, then(read, [=, this](const std::string& versions) {
          Basis basis{
              {{"apiVersion", "v1"}, {"kind", "Pod"}, {"spec", {{"containers", {Json::object()}}}}},
              options_.unreachable};
          const Json answer = parse_json(versions);
          for (const Json& entry : member(answer, "serverAddressByClientCIDRs")) {
            // EKS gives a name. The hand tries the server's Service anyway.
            const auto host = os::parse_host(string_at(entry, "serverAddress"));
            if (host && host->port != 0 && os::canonical_address(host->name))
              basis.unreachable.push_back(host->authority());
          }
          if (options_.pod_template.empty()) {
            basis_ = basis;
            return read({});
          }
          ask({"patch", "--local", "--filename", options_.pod_template, "--type=merge",
               "--patch={}", "--output=json"},
              {}, then(read, [=, this](const std::string& manifest) {
                basis_ = {parse_json(manifest), basis.unreachable};
                read({});
              }));
        }));
  });
}

void Cluster::create(const std::string& name, const std::string& image, Done<> done) {
  with_basis(then(done, [=, this] {
    const auto pod = pod_from(
        basis_->pod_template,
        {name,
         {{"app.kubernetes.io/managed-by", "superagent"}, {owner_label, owner_}, {run_label, run_}},
         image,
         options_.hand_image,
         basis_->unreachable});
    if (!pod) {
      basis_.reset();
      return done(std::unexpected{pod.error()});
    }
    ask({"create", "--raw", pods_path_ + "?fieldValidation=Strict", "--filename", "-"},
        dump_json(*pod), discarding(done));
  }));
}

void Cluster::remove(const std::string& name, int tries_left) {
  begin_change();
  ask({"delete", "--raw", pods_path_ + "/" + name}, {},
      [=, this](const Result<std::string>& removed) {
        if (!removed && !removed.error().cause.contains("(NotFound)")) {
          log::warning("The pod {} was not removed. {}", name, removed.error().message());
          if (tries_left > 1) after(removal_gap, [=, this] { remove(name, tries_left - 1); });
        }
        end_change();
      });
}

void Cluster::end_change() {
  if (--changes_ > 0) return;
  for (const auto& waiter : std::exchange(waiters_, {})) waiter();
}

void Cluster::when_settled(std::function<void()> then) {
  changes_ == 0 ? then() : waiters_.push_back(std::move(then));
}

// Any version will do to start from. The newest can time out where etcd is old.
os::Command Cluster::watch(const std::string& name) const {
  return kubectl({"get", "--raw",
                  pods_path_ + "?watch=1&resourceVersion=0&fieldSelector=metadata.name%3D" + name});
}

os::Command Cluster::link(const std::string& name) const {
  return kubectl({"exec", "--stdin", "--namespace", options_.name_space, name, "--container",
                  container_name, "--", wire::hand_path, "instance"});
}

}  // namespace superagent::kubernetes
