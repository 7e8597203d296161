#pragma once

#include "archives.hpp"
#include "image_store.hpp"
#include "preparation.hpp"
#include "superagent/base/deliver.hpp"

namespace superagent::machine {

// What all of a machine's workspaces share.
struct Context {
  Context(os::Loop& loop, proxy::Proxy& proxy, Options chosen)
      : loop{loop}, proxy{proxy}, options{std::move(chosen)}, storage{loop, options} {
    for (const auto& [name, launcher] : options.launchers) {
      if (launcher.on_demand)
        provisioners[name] = launcher.on_demand(loop, storage.identity().value_or("unknown"),
                                                launcher.start_timeout);
    }
  }

  bool is_on_demand(const std::string& machine) const { return provisioners.contains(machine); }

  // Calls `done` later, unless the machine is gone by then.
  template <class T>
  void post(Done<T> done, std::type_identity_t<Result<T>> result) {
    loop.post(lifetime.guard(
        [done = std::move(done), result = std::move(result)] { deliver(done, result); }));
  }

  os::Loop& loop;
  proxy::Proxy& proxy;
  const Options options;
  std::map<std::string, std::unique_ptr<Provisioner>> provisioners;  // By machine.
  Storage storage;
  Archives archives{storage};
  std::map<std::pair<std::string, std::string>, Preparation> preparations;  // By machine and key.
  // By repository: the last recipe and commit whose `prepare` could not be run a second time.
  std::map<std::string, std::string> unrepeatable;
  // Openings in a row that lost their hand, by ticket and whether they were for its `test`.
  std::map<std::pair<TicketId, bool>, int> losses;
  ImageStore images{*this};
  Lifetime lifetime;
};

}  // namespace superagent::machine
