#include "trial.hpp"

#include <fmt/core.h>

#include <csignal>

#include "progress.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::app {

namespace fs = std::filesystem;

ScratchDirectory::ScratchDirectory(const fs::path& parent)
    : path_{parent / ("trial-" + random_hex(8))} {
  fs::create_directory(path_);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code error;
  // Package managers leave read-only folders in their caches.
  for (fs::recursive_directory_iterator entry{path_, error}; entry != end(entry);
       entry.increment(error)) {
    if (!fs::is_directory(entry->symlink_status(error))) continue;
    fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add, error);
  }
  fs::remove_all(path_, error);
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

Result<Checkout> Trial::checkout(const std::string& repository) {
  print_note(fmt::format("Fetching {} ...", repository));
  CloneProgress progress{directory.path()};
  os::Timer timer{loop};
  std::function<void()> tick = [&] {
    progress.update();
    timer.start(200ms, tick);
  };
  tick();
  // What is found is for the operator alone, so nobody asks which repositories are public.
  const auto audience_of = [&](const std::string& name) {
    const auto& named = config_.settings.of(name).audience;
    return named.empty() ? std::string{team_audience} : named;
  };
  CheckoutRequest request{.repository = repository, .readable = all_repositories(config_)};
  std::erase_if(request.readable, [&](const std::string& name) {
    return !may_read(audience_of(repository), audience_of(name));
  });
  auto checkout = wait_for<Checkout>(
      loop, [&](auto done) { adapters.forge_of(repository).checkout(request, std::move(done)); });
  for (const auto& warning : checkout.value_or(Checkout{}).warnings) print_note(warning);
  return checkout;
}

}  // namespace superagent::app
