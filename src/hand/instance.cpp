// The hand on an instance, where no bubblewrap starts. Jobs can end it, but cannot reach the link:
// it is started before any job, only once, and no process that holds it can be traced or read.
#include "superagent/wire/instance.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <filesystem>
#include <thread>

#include "closed_network.hpp"
#include "modes.hpp"
#include "system.hpp"

namespace superagent::hand {
namespace {

namespace fs = std::filesystem;

constexpr int link_patience_ms = 120'000;
// A network policy may take hold a moment after the start.
constexpr auto time_to_close = 5s;
// In the abstract namespace.
constexpr sockaddr_un init_address{AF_UNIX, "\0superagent-init"};

void shield() { require(::prctl(PR_SET_DUMPABLE, 0), "shield the link to the daemon"); }

const sockaddr* address_of_init() { return reinterpret_cast<const sockaddr*>(&init_address); }

// Why no job may run here, or nothing.
std::string objection(const std::vector<std::string>& addresses) {
  std::error_code missing;
  for (const char* folder : {"/var/run/secrets", "/run/secrets"}) {
    for (const auto& entry : fs::recursive_directory_iterator{folder, missing}) {
      if (entry.is_regular_file(missing)) return "it holds the secret " + entry.path().string();
    }
  }
  if (::access("/bin/bash", X_OK) != 0) return "its image has no /bin/bash";
  if (::access("/usr/bin/git", X_OK) != 0 && ::access("/usr/local/bin/git", X_OK) != 0)
    return "its image has no git";
  for (const auto deadline = Clock::now() + time_to_close;; std::this_thread::sleep_for(100ms)) {
    const auto reached = first_reachable(addresses);
    if (reached.empty()) return {};
    if (Clock::now() > deadline) return "its network is open: it reaches " + reached;
  }
}

}  // namespace

int install_for_instance(const std::string& folder) {
  const fs::path hand = fs::path{folder} / fs::path{wire::hand_path}.filename();
  const fs::path state = fs::path{wire::instance_state_path}.filename();
  std::error_code error;
  fs::copy_file("/proc/self/exe", hand, error);
  if (!error) fs::create_directory(folder / state, error);
  if (!error) {
    fs::create_symlink(state / "mirrors" / wire::instance_mirror,
                       folder / fs::path{wire::mirror_path}.filename(), error);
  }
  if (error) die("cannot fill " + folder + ": " + error.message());
  return 0;
}

void init_instance(const std::vector<std::string>& addresses) {
  if (::getpid() != 1) die("an instance needs a process namespace of its own");
  shield();
  ::signal(SIGCHLD, SIG_IGN);
  ::signal(SIGTERM, [](int) { ::_exit(0); });
  Descriptor door{require(::socket(AF_UNIX, SOCK_SEQPACKET, 0), "make a socket")};
  require(::bind(door.get(), address_of_init(), sizeof init_address), "name a socket");
  require(::listen(door.get(), 1), "listen");
  const auto verdict = objection(addresses) + ".";
  pollfd knock{door.get(), POLLIN, 0};
  if (::poll(&knock, 1, link_patience_ms) <= 0) die("the daemon has not come");
  const Descriptor link{require(::accept(door.get(), nullptr, nullptr), "take the link")};
  door = {};
  write_all(link.get(), verdict);
  read_all(link.get());
  ::_exit(0);
}

void serve_instance() {
  shield();
  const auto asked = greet(wire::pool_machine);
  // It stays open for as long as we run.
  const Descriptor init{
      require(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), "make a socket")};
  for (const auto deadline = Clock::now() + 2s;
       ::connect(init.get(), address_of_init(), sizeof init_address) < 0;) {
    if (Clock::now() > deadline) die("this instance has had its link");
    std::this_thread::sleep_for(10ms);
  }
  std::string verdict(PATH_MAX, '\0');
  verdict.resize(require(static_cast<int>(::read(init.get(), verdict.data(), verdict.size())),
                         "hear process 1"));
  if (verdict != ".") die("no job may run here, since " + verdict);

  const auto as_chore = [](wire::Run& run) {
    auto& words = run.arguments;
    if (words[0] == "sandbox") {
      words = {wire::hand_path, "instance-jobs"};
    } else if (words[0] == "variables") {
      words = {"/usr/bin/env", "-0"};
    } else {
      words.insert(words.begin(),
                   {wire::hand_path, "--workspaces", wire::instance_state_path, "--", "only"});
    }
    run.environment = environment();
  };
  serve_outside({.limits = {.memory_mb = INT_MAX, .processes = INT_MAX},
                 .role = wire::pool_machine,
                 .silence_ms = asked.silence_ms},
                as_chore);
}

// When it ends, so do all the processes that its jobs have left.
void serve_instance_jobs() {
  shield();
  const auto setup = greet(wire::one_sandbox);
  const auto config = std::string{wire::instance_state_path} + "/gitconfig";
  if (!write_all(Descriptor{::open(config.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644)}.get(),
                 system_git_config(setup, /*with_lfs=*/true))) {
    die(with_errno("cannot write " + config));
  }
  require(::chdir(wire::tree_path), "enter the workspace");
  serve_outside(setup, [variable = "GIT_CONFIG_SYSTEM=" + config](wire::Run& run) {
    run.environment.push_back(variable);
  });
}

}  // namespace superagent::hand
