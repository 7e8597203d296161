#include "trial.hpp"

#include <fmt/core.h>

#include <csignal>

#include "progress.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/base/text.hpp"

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
      adapters{loop, config, options} {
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
  return wait_for<Checkout>(loop, [&](auto done) {
    adapters.forge_of(repository).checkout({repository}, std::move(done));
  });
}

}  // namespace superagent::app
