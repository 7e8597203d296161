#include "trial.hpp"

#include <fmt/core.h>

#include <csignal>

#include "progress.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::app {
namespace {

namespace fs = std::filesystem;

// By the config alone: the forge knows which repositories are public. An "owner/*" is left out if
// one of its repositories is closed.
std::vector<std::string> open_to(const Config& config, const std::string& repository) {
  const auto audience_of = [&](const std::string& name) {
    const auto& named = config.settings.of(name).audience;
    return named.empty() ? std::string{team_audience} : named;
  };
  auto names = all_repositories(config);
  const auto is_closed = [&](const std::string& name) {
    return !may_read(audience_of(repository), audience_of(name));
  };
  std::erase_if(names, is_closed);
  for (const auto& [name, settings] : config.settings.repositories) {
    if (is_closed(name)) std::erase(names, name.substr(0, name.find('/')) + "/*");
  }
  return names;
}

}  // namespace

ScratchDirectory::ScratchDirectory(const fs::path& parent)
    : path_{parent / ("trial-" + random_hex(8))} {
  fs::create_directory(path_);
}

ScratchDirectory::~ScratchDirectory() { remove_tree(path_); }

void remove_tree(const fs::path& folder) {
  std::error_code error;
  // Package managers leave read-only folders in their caches.
  for (fs::recursive_directory_iterator entry{folder, error}; entry != end(entry);
       entry.increment(error)) {
    if (!fs::is_directory(entry->symlink_status(error))) continue;
    fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
  }
  fs::remove_all(folder, error);
}

Trial::Trial(const Config& config)
    : directory{config.state_dir},
      options{machine_options(config, directory.path())},
      adapters{loop, config, options},
      config_{config} {
  for (const int signal : {SIGINT, SIGTERM}) {
    loop.on_signal(signal, [this] {
      interrupted = true;
      loop.stop();
    });
  }
}

Result<Checkout> Trial::fetch(CheckoutRequest request) {
  request.readable = open_to(config_, request.repository);
  return wait_for<Checkout>(loop, [&](auto done) {
    adapters.forge_of(request.repository).checkout(request, std::move(done));
  });
}

Result<Checkout> Trial::checkout(const std::string& repository) {
  print_note(fmt::format("Fetching {} ...", repository));
  CloneProgress progress{directory.path()};
  os::Timer timer{loop};
  std::function<void()> tick = [&] {
    progress.update();
    timer.start(200ms, tick);
  };
  tick();
  auto checkout = fetch({.repository = repository});
  for (const auto& warning : checkout.value_or(Checkout{}).warnings) print_note(warning);
  return checkout;
}

}  // namespace superagent::app
