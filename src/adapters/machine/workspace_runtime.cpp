#include "workspace_runtime.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/os/tcp.hpp"
#include "superagent/os/url.hpp"

namespace superagent::machine {
namespace {

constexpr std::size_t max_refusals = 20;
constexpr std::size_t max_answer_bytes = std::size_t{16} << 20;

// Whether a server of this machine has that IPv4 port. The check does not connect to it.
bool is_served_here(const os::Host& host) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(host.port)};
  if (::inet_pton(AF_INET, host.name.c_str(), &address.sin_addr) != 1) return false;
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const bool taken = ::bind(socket, reinterpret_cast<sockaddr*>(&address), sizeof address) < 0 &&
                     errno == EADDRINUSE;
  ::close(socket);
  return taken;
}

bool has_listener(const std::vector<Route>& routes, const wire::Listener& place) {
  return std::ranges::any_of(routes, [&](const Route& route) {
    return route.listener.address == place.address && route.listener.port == place.port;
  });
}

}  // namespace

void WorkspaceRuntime::boot(Reach reach, Done<> done) {
  auto start = lifetime_.guard([this, reach, done, generation = generation_] {
    if (generation == generation_) start_sandbox(reach, done);
  });
  context_.storage.enqueue(name(), [start](const os::KeyedQueue::Release& release) mutable {
    start();
    release();
  });
}

Recipe WorkspaceRuntime::recipe_for(Reach reach) const {
  Recipe recipe = workspace_.recipe;
  if (const auto& hosts = context_.options.prepare_network) {
    if (reach == Reach::any_public_host) recipe.network = *hosts;
    if (reach == Reach::listed_hosts) recipe.credentials.clear();
  }
  return recipe;
}

void WorkspaceRuntime::start_sandbox(Reach reach, const Done<>& done) {
  Workspace wired = workspace_;
  wired.recipe = recipe_for(reach);
  auto setup = backend_->setup(wired);
  if (!setup) return done(std::unexpected{setup.error()});
  setup->git_config = git_config_of(workspace_);
  routes_ = routes_of(wired.recipe);
  if (additions_.to_setup) additions_.to_setup(*setup);
  for (auto index = routes_.size(); index < setup->listeners.size(); ++index) {
    routes_.push_back({Route::Kind::addition, setup->listeners[index]});
  }
  const auto accept = [this, reach](std::size_t listener, const auto& client) {
    serve(routes_[listener], reach, client);
  };
  sandbox_ = std::make_shared<Sandbox>(context_.loop, lifetime_.guard(accept));
  sandbox_->start(backend_->transport(), *setup, done);
}

void WorkspaceRuntime::shut_down() {
  ++generation_;
  if (additions_.on_shut_down) additions_.on_shut_down();
  const auto sandbox = std::exchange(sandbox_, {});
  if (!sandbox) return;
  sandbox->close();
  context_.storage.enqueue(
      name(), [sandbox](const os::KeyedQueue::Release& release) { sandbox->when_gone(release); });
}

void WorkspaceRuntime::set_network(const std::vector<std::string>& network) {
  if (network == workspace_.recipe.network) return;
  workspace_.recipe.network = network;
  if (!sandbox_) return;
  for (const auto& route : routes_of(workspace_.recipe)) {
    if (has_listener(routes_, route.listener)) continue;
    routes_.push_back(route);
    sandbox_->listen(route.listener);
  }
}

Result<> WorkspaceRuntime::listen_on_port(std::uint16_t port, const PortHandler& handler) {
  const wire::Listener listener{"127.0.0.1", port};
  if (is_visit(workspace_)) return refuse("No port can be opened on someone's own computer.");
  const bool listening = has_listener(routes_, listener);
  if (!port_handlers_[port].expired() || has_listener(routes_of(workspace_.recipe), listener)) {
    return refuse("Port " + std::to_string(port) + " of the sandbox is taken.");
  }
  port_handlers_[port] = handler;
  if (listening) return {};
  routes_.push_back({Route::Kind::handler, listener});
  sandbox_->listen(listener);
  return {};
}

void WorkspaceRuntime::refuse_missed(const Ending& ending, ProxyUse proxy) {
  // What a visit may reach is for the computer's owner to say.
  if (is_visit(workspace_)) return;
  for (const auto& target : ending.missed) {
    const auto host = os::parse_host(target);
    if (!host) continue;
    // No entry would help a tool that looks a name up although it was offered the proxy.
    const bool entry_would_help = host->port == 0
                                      ? !offers_proxy(workspace_.recipe, proxy)
                                      : os::is_loopback(host->name) && is_served_here(*host) &&
                                            !has_listener(routes_, {host->name, host->port});
    if (entry_would_help) on_refusal(host->authority());
  }
}

void WorkspaceRuntime::serve(const Route& route, Reach reach,
                             const std::shared_ptr<Connection>& client) {
  if (route.kind == Route::Kind::addition) return additions_.serve(route.listener, client);
  if (route.kind == Route::Kind::handler) {
    const auto handler = port_handlers_[route.listener.port].lock();
    return handler ? (*handler)(client) : client->close();
  }
  if (route.kind == Route::Kind::credential) {
    return context_.proxy.serve_credential(client, route.credential);
  }
  const Recipe recipe = recipe_for(reach);
  if (route.kind == Route::Kind::proxy) {
    return context_.proxy.serve(
        client,
        {.hosts = recipe.network,
         .any_public_host = reach == Reach::any_public_host,
         .on_refusal = lifetime_.guard([this](const std::string& host) { on_refusal(host); }),
         .vouched_hosts = context_.options.vouched_hosts});
  }
  const os::Host host{route.listener.address, static_cast<int>(route.listener.port)};
  if (!has_listener(routes_of(recipe), route.listener)) {
    on_refusal(host.authority());
    return client->close();
  }
  // The operator listed this very address and port, so there is nothing left to check.
  os::connect(context_.loop, host.name, host.port, 30s,
              [client](const Result<os::StreamPtr>& server) {
                if (!server) return client->close();
                client->when_closed([server = *server] { server->close(); });
                os::splice(client, *server, {});
              });
}

WorkspaceRuntime::Refusals WorkspaceRuntime::watch_refusals() {
  std::erase_if(watchers_, [](const auto& watcher) { return watcher.expired(); });
  const auto hosts = std::make_shared<std::vector<std::string>>();
  watchers_.push_back(hosts);
  return hosts;
}

void WorkspaceRuntime::on_refusal(const std::string& host) {
  const auto name = first_words(valid_utf8(host), 300);
  for (const auto& watcher : watchers_) {
    const auto hosts = watcher.lock();
    if (hosts && hosts->size() < max_refusals && std::ranges::count(*hosts, name) == 0) {
      hosts->push_back(name);
    }
  }
  if (context_.options.on_refusal) context_.options.on_refusal(workspace_.repository, name);
}

void WorkspaceRuntime::ask(wire::Run run, Duration timeout, Done<Answer> done) {
  if (!sandbox_) return context_.post(std::move(done), closed_meanwhile());
  const auto output = std::make_shared<std::string>();
  sandbox_->run({.run = std::move(run),
                 .timeout = timeout,
                 .max_output = max_answer_bytes,
                 .on_output = [output](std::string_view bytes) { *output += bytes; }},
                [output, done = std::move(done)](const Result<Ending>& ending) {
                  if (!ending) return done(std::unexpected{ending.error()});
                  if (ending->closed) return done(closed_meanwhile());
                  done(Answer{*ending, std::move(*output)});
                });
}

}  // namespace superagent::machine
