#include "enclosure.hpp"

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/os/tcp.hpp"

namespace superagent::machine {
namespace {

constexpr std::size_t max_refusals = 20;
constexpr std::size_t max_answer_bytes = std::size_t{16} << 20;

}  // namespace

void Enclosure::boot(Reach reach, Done<> done) {
  const auto start = lifetime_.guard([this, reach, done, generation = generation_] {
    if (generation == generation_) start_sandbox(reach, done);
  });
  site_.storage.take_turn(name_, [start](const Turns::Release& release) {
    start();
    release();
  });
}

void Enclosure::start_sandbox(Reach reach, const Done<>& done) {
  const auto setup = setup_of(workspace_, site_.options, site_.storage.workspace(name_));
  if (!setup) return done(std::unexpected{setup.error()});
  const auto accept = [this, reach, routes = routes_of(workspace_.recipe)](std::size_t listener,
                                                                           os::StreamPtr client) {
    serve(routes[listener], reach, std::move(client));
  };
  sandbox_ = std::make_shared<Sandbox>(site_.loop, lifetime_.guard(accept));
  sandbox_->start(site_.options.hand, *setup, done);
}

void Enclosure::shut() {
  ++generation_;
  const auto sandbox = std::exchange(sandbox_, {});
  if (!sandbox) return;
  sandbox->close();
  site_.storage.take_turn(
      name_, [sandbox](const Turns::Release& release) { sandbox->when_gone(release); });
}

void Enclosure::serve(const Route& route, Reach reach, os::StreamPtr client) {
  if (route.kind == Route::Kind::credential) {
    return site_.proxy.serve_credential(std::move(client), route.credential);
  }
  if (route.kind == Route::Kind::proxy) {
    return site_.proxy.serve(
        std::move(client),
        {.hosts = workspace_.recipe.network,
         .any_public_host = reach == Reach::any_public_host,
         .on_refusal = lifetime_.guard([this](const std::string& host) { on_refusal(host); })});
  }
  // The operator listed this very address and port, so there is nothing left to check.
  os::connect(site_.loop, route.listener.address, static_cast<int>(route.listener.port), 30s,
              [client](const Result<os::StreamPtr>& server) {
                if (server) return os::splice(client, *server, {});
                client->close();
              });
}

Enclosure::Refusals Enclosure::watch_refusals() {
  std::erase_if(watchers_, [](const auto& watcher) { return watcher.expired(); });
  const auto hosts = std::make_shared<std::vector<std::string>>();
  watchers_.push_back(hosts);
  return hosts;
}

void Enclosure::on_refusal(const std::string& host) {
  const auto name = first_words(valid_utf8(host), 300);
  for (const auto& watcher : watchers_) {
    const auto hosts = watcher.lock();
    if (hosts && hosts->size() < max_refusals && std::ranges::count(*hosts, name) == 0) {
      hosts->push_back(name);
    }
  }
  if (site_.options.on_refusal) site_.options.on_refusal(workspace_.repository, name);
}

void Enclosure::ask(wire::Run run, Duration timeout, Done<Answer> done) {
  if (!sandbox_) return site_.post(std::move(done), closed_meanwhile());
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
