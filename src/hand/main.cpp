#include <unistd.h>

#include <cstdlib>

#include "host_programs.hpp"
#include "modes.hpp"
#include "overlay.hpp"
#include "relay.hpp"
#include "system.hpp"

namespace {

constexpr std::string_view usage =
    R"(superagent-hand runs superagent's jobs on this computer. superagent starts it, through ssh or
srun for instance, and speaks to it over standard input and output.

Share a folder of your own computer:
  --root FOLDER          what jobs see, as /workspace
  --read-only            they cannot change it
  --writable-git         they can change each .git in it too, and so what your git runs
  --network HOST[:PORT]  they may reach this from here (port 443 unless given); may be repeated
  --no-sandbox           they run as you, and can do all that you can

Or be a machine of the pool:
  --workspaces FOLDER    where workspaces and mirrors are kept

With either:
  --mount PATH           jobs see this too, read-only; may be repeated
  --memory-mb N          the most for one job (with --root, 4096 unless given)
  --processes N          the most for one job (1024)
  --disk-reserve-mb N    the free space that jobs must leave (1024)
)";

}  // namespace

int main(int count, char** arguments) {
  using namespace superagent;
  hand::become_host_program(arguments);
  const std::vector<std::string> words{arguments + 1, arguments + count};
  const std::string mode = words.empty() ? "" : words[0];
  // Never the default: this mode does whatever the daemon says.
  if (mode == "local" && count == 2) hand::launch(hand::greet(wire::one_sandbox));
  if (mode == "serve" && count == 4) hand::serve(std::atoi(arguments[2]), std::atoi(arguments[3]));
  if (mode == "install" && count == 3) return hand::install_for_instance(words[1]);
  if (mode == "instance-init") hand::init_instance({words.begin() + 1, words.end()});
  if (mode == "instance") hand::serve_instance();
  if (mode == "instance-jobs") hand::serve_instance_jobs();
  if (mode == "fingerprint") return hand::print_fingerprint();
  if (mode == "file") return hand::serve_file_call();
  if (mode == "trace" && count > 2) hand::trace({words.begin() + 1, words.end()});
  if (mode == "compare-inputs" && count == 3) {
    const bool same = hand::has_same_inputs(words[1] == "same-commit");
    return hand::write_all(STDOUT_FILENO, same ? "same\n" : "changed\n") ? 0 : 1;
  }
  if (mode == "try-overlay" && count == 3) {
    hand::try_overlay(words[1]);
    return 0;
  }
  if (mode == "patch") return hand::serve_patch_command({words.begin() + 1, words.end()});
  if (mode == "join" && count == 3) return hand::join_port(std::atoi(arguments[2]));
  if (mode == "probe" && count == 3) {
    return hand::connect_to({"127.0.0.1", std::atoi(arguments[2])}) ? 0 : 1;
  }
  if (mode == "--version") {
    return hand::write_all(STDOUT_FILENO, std::string{wire::version} + "\n") ? 0 : 1;
  }
  if (mode == "--help" || mode == "-h") return hand::write_all(STDOUT_FILENO, usage) ? 0 : 1;

  const char* home = std::getenv("HOME");
  const auto options = hand::parse_options(words, home != nullptr ? home : "");
  if (!options) hand::die(options.error() + " (see --help)");
  if (!options->chore.empty()) hand::do_chore(*options);
  if (::isatty(STDIN_FILENO) != 0) {
    hand::die(
        "the options are fine, but the input is a terminal and not superagent (use `ssh -T`)");
  }
  if (!options->root.empty()) hand::share_folder(*options);
  hand::serve_pool(*options, words);
}
