#include "containers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "script.hpp"
#include "side_sandbox.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using devcontainer::shell_line;
using Words = std::vector<std::string>;

// Takes the commit, the writable folders, "--", and pairs of a place and a path in the repository.
constexpr const char* fill_script = R"sh(
commit=$1; shift
while [ "$1" != -- ]; do
  mkdir -p "$1"
  [ ! -d "/.superagent/image$1" ] || cp -an "/.superagent/image$1/." "$1" 2>/dev/null || true
  shift
done
shift
export GIT_DIR="$mirror" GIT_INDEX_FILE=/tmp/index GIT_WORK_TREE=/workspace
[ $# = 0 ] || git read-tree "$commit"
while [ $# -gt 0 ]; do
  git ls-files -z -- ":(literal)$2" | git checkout-index -f -z --stdin
  if [ -f "$2" ]; then cp -f "./$2" "$1"; else mkdir -p "$1" "./$2" && cp -Rf "./$2/." "$1"; fi
  shift 2
done
)sh";

bool lies_in(const std::string& inner, const std::string& outer) {
  return (inner + "/").starts_with(outer + "/");
}

std::string normal(const std::string& path) {
  const auto result = (fs::path{"/"} / path / "").lexically_normal().parent_path();
  return "/" / result.relative_path();
}

std::string directory_of(const devcontainer::Container& plan, const StoredImage& image) {
  return normal(plan.directory.empty() ? image.settings.directory : plan.directory);
}

// Outer ones first.
Words writable_folders(const devcontainer::Container& plan, const StoredImage& image) {
  std::set<std::string> folders{"/etc", "/run", "/var", directory_of(plan, image)};
  for (const auto& volume : plan.volumes) folders.insert(normal(volume));
  for (const auto& [place, path] : plan.files) {
    const std::string parent = fs::path{normal(place)}.parent_path();
    folders.insert(parent == "/" ? normal(place) : parent);
  }
  std::erase_if(folders, [](const std::string& folder) {
    return folder == "/" || lies_in(folder, "/.superagent") || lies_in(folder, "/dev") ||
           lies_in(folder, "/proc");
  });
  return {folders.begin(), folders.end()};
}

// Those that need a mount.
Words outermost(const Words& folders) {
  Words writable{"/run", "/tmp", wire::home_path, wire::tree_path};
  const auto given = std::ssize(writable);
  for (const auto& folder : folders) {
    if (std::ranges::none_of(writable, std::bind_front(lies_in, folder)))
      writable.push_back(folder);
  }
  return {writable.begin() + given, writable.end()};
}

Recipe recipe_of(const devcontainer::Container& plan, const StoredImage& image) {
  const auto& settings = image.settings;
  // As in Docker, another entrypoint does not get the image's command.
  auto words = plan.entrypoint.value_or(settings.entrypoint);
  std::ranges::copy(plan.command.value_or(plan.entrypoint ? Words{} : settings.command),
                    std::back_inserter(words));
  const auto enter = "cd " + shell_line({directory_of(plan, image)}) + " && ";
  // A database may pass its own check while it is still being set up, with its port closed.
  Words checks;
  for (const int port : plan.ports) {
    checks.push_back(fmt::format("{} probe {}", wire::hand_path, port));
  }
  if (!checks.empty()) checks = {"{ " + join(checks, " || ") + "; }"};
  if (!plan.healthcheck.empty()) checks.push_back(enter + shell_line(plan.healthcheck));
  Recipe recipe{
      .env = plan.env,
      .services = {{plan.name, enter + "exec " + shell_line(words), join(checks, " && ")}},
      .image = image.id};
  recipe.env.insert(settings.env.begin(), settings.env.end());
  return recipe;
}

bool has_port(const devcontainer::Container& plan, std::int64_t port) {
  return std::ranges::count(plan.ports, port) > 0;
}

}  // namespace

bool Containers::Container::is_ready() const {
  return waiters.empty() && !has_failed && service && sandbox->is_up() && !service->any_died();
}

void Containers::add(devcontainer::Container plan, ImagePtr image) {
  for (const int port : image->settings.ports) {
    if (!has_port(plan, port)) plan.ports.push_back(port);
  }
  std::ranges::copy(image->settings.volumes, std::back_inserter(plan.volumes));
  containers_.push_back({.plan = std::move(plan),
                         .image = std::move(image),
                         .address = fmt::format("127.0.2.{}", containers_.size() + 1)});
}

Words Containers::host_names() const {
  Words names;
  for (const auto& container : containers_) {
    names.push_back(container.plan.name);
    std::ranges::copy(container.plan.aliases, std::back_inserter(names));
  }
  return names;
}

void Containers::add_to(wire::Setup& setup, const Container* own) const {
  for (const auto& container : containers_) {
    const auto& plan = container.plan;
    setup.hosts += fmt::format("{} {} {}\n", &container == own ? "127.0.0.1" : container.address,
                               plan.name, join(plan.aliases, " "));
    for (const int port : plan.ports) {
      // A listener would keep the service from taking that port on all addresses.
      if (own != nullptr && has_port(own->plan, port)) continue;
      setup.listeners.push_back({container.address, port});
      if (plan.on_localhost && (own == nullptr || own->plan.on_localhost)) {
        setup.listeners.push_back({"127.0.0.1", port});
      }
    }
  }
}

void Containers::serve(const wire::Listener& listener, const os::StreamPtr& client) {
  const auto found = std::ranges::find_if(containers_, [&](const Container& container) {
    return has_port(container.plan, listener.port) &&
           (listener.address == container.address ||
            (listener.address == "127.0.0.1" && container.plan.on_localhost));
  });
  if (found == containers_.end()) return client->close();
  when_ready(*found, [&container = *found, port = listener.port, client](const Result<>& ready) {
    if (!ready) return client->close();
    const auto [task, server] = container.sandbox->sandbox().attach(
        {.run = {{wire::hand_path, "join", std::to_string(port)}},
         .on_output = [](std::string_view) {}},
        [](const Result<Ending>&) {});
    os::splice(client, server,
               [task = task, weak = std::weak_ptr{container.sandbox}](const Result<>&) {
                 const auto sandbox = weak.lock();
                 if (sandbox && sandbox->is_up()) sandbox->sandbox().stop(task, "stopped");
               });
  });
}

void Containers::start(Done<> done) {
  std::vector<Step> steps;
  for (auto& container : containers_) {
    steps.emplace_back(
        [this, &container](Done<> ready) { when_ready(container, std::move(ready)); });
  }
  in_turn(std::move(steps), std::move(done));
}

bool Containers::any_died() const {
  return std::ranges::any_of(containers_, [](const Container& container) {
    return !container.has_failed && !container.is_ready();
  });
}

void Containers::stop() {
  lifetime_ = std::make_unique<Lifetime>();
  for (auto& container : containers_) {
    container.service.reset();
    container.waiters.clear();
    remove_side_sandbox(container.sandbox);
  }
}

void Containers::when_ready(Container& container, Done<> done) {
  if (container.is_ready()) return done({});
  container.waiters.push_back(std::move(done));
  if (container.waiters.size() > 1) return;
  const Done<> tell = lifetime_->guard([this, &container](const Result<>& result) {
    container.has_failed = !result;
    // A waiter may stop them all.
    auto call = lifetime_->guard([&result](const Done<>& waiter) { waiter(result); });
    for (const auto& waiter : std::exchange(container.waiters, {})) call(waiter);
  });
  // A service that has died finds its files as it left them.
  if (container.service && container.sandbox->is_up() && !container.has_failed) {
    return container.service->start(1, tell);
  }
  boot(container, tell);
}

void Containers::boot(Container& container, const Done<>& done) {
  container.service.reset();
  remove_side_sandbox(container.sandbox);
  auto arguments = writable_folders(container.plan, *container.image);
  const auto to_setup = [this, &container, writable = outermost(arguments)](wire::Setup& setup) {
    setup.image = {container.image->root, writable};
    add_to(setup, &container);
  };
  container.sandbox =
      make_side_sandbox(context_, workspace_, recipe_of(container.plan, *container.image),
                        {.to_setup = lifetime_->guard(to_setup),
                         .serve = lifetime_->guard(std::bind_front(&Containers::serve, this))});

  arguments.insert(arguments.begin(), workspace_.trusted_commit);
  arguments.emplace_back("--");
  for (const auto& [place, path] : container.plan.files) {
    arguments.insert(arguments.end(), {normal(place), path});
  }
  const Done<> start = lifetime_->guard(then(done, [&container, done] {
    container.service = std::make_unique<Services>(*container.sandbox);
    container.service->start(1, done);
  }));
  container.sandbox->boot(WorkspaceRuntime::Reach::listed_hosts,
                          lifetime_->guard(then(done, [&container, arguments, start] {
                            git::run(*container.sandbox, "give a service its files", fill_script,
                                     arguments, git::without_output(start));
                          })));
}

}  // namespace superagent::machine
