#include "keeper.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "disk.hpp"

namespace superagent::hand {
namespace {

constexpr int reports_descriptor = 3;

void report(int value) {
  write_all(reports_descriptor, {reinterpret_cast<const char*>(&value), sizeof value});
}

void limit_resources(const wire::Limits& limits) {
  // Only a backstop for the time between two looks at the job: the kernel counts threads too, and
  // the whole sandbox together.
  const rlim_t tasks = 4 * limits.processes + 512;
  const rlimit task_limit{tasks, tasks};
  ::setrlimit(RLIMIT_NPROC, &task_limit);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // One call can allocate a whole disk between two looks. Only the soft limit, because it binds
  // sparse files too.
  rlimit file_size{};
  ::getrlimit(RLIMIT_FSIZE, &file_size);
  file_size.rlim_cur = std::min<rlim_t>(file_size.rlim_max, max_file_bytes(limits.disk_reserve_mb));
  ::setrlimit(RLIMIT_FSIZE, &file_size);
}

// 0 on failure, with errno set.
pid_t spawn(const wire::Run& run) {
  if (::chdir(wire::tree_path) < 0) return 0;
  sigset_t all;
  sigset_t none;
  ::sigfillset(&all);
  ::sigemptyset(&none);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  pid_t program = 0;
  errno = ::posix_spawn(&program, run.arguments[0].c_str(), nullptr, &attributes,
                        pointers_to(run.arguments).data(), pointers_to(run.environment).data());
  return errno == 0 ? program : 0;
}

[[noreturn]] void keep(const wire::Run& run, const wire::Limits& limits) {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::signal(SIGCHLD, SIG_DFL);
  ::setsid();
  require(::prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
  limit_resources(limits);

  const pid_t program = spawn(run);
  if (program == 0) {
    write_all(STDERR_FILENO, with_errno("cannot run " + run.arguments[0]) + "\n");
    report(W_EXITCODE(126, 0));
  }
  ::close_range(STDIN_FILENO, STDERR_FILENO, 0);
  int status = 0;
  for (pid_t ended = 0; (ended = ::waitpid(-1, &status, __WALL)) > 0;) {
    if (ended == program) report(status);
  }
  report(0);
  ::_exit(0);
}

bool make_pipe(Descriptor& ours, Descriptor& theirs) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) < 0) return false;
  ours = Descriptor{ends[0]};
  theirs = Descriptor{ends[1]};
  return ::fcntl(ours.get(), F_SETFL, O_NONBLOCK) == 0;
}

}  // namespace

std::optional<Keeper> start_keeper(const wire::Run& run, const wire::Limits& limits) {
  const auto input =
      run.input.empty() ? Descriptor{::open("/dev/null", O_RDONLY)} : memory_file(run.input);
  Keeper keeper;
  Descriptor output;
  Descriptor reports;
  if (!input || !make_pipe(keeper.output, output) || !make_pipe(keeper.reports, reports)) return {};
  keeper.id = ::fork();
  if (keeper.id < 0) return {};
  if (keeper.id > 0) return keeper;

  // The link to the daemon is replaced before anything else happens.
  if (::dup2(input.get(), STDIN_FILENO) < 0 || ::dup2(output.get(), STDOUT_FILENO) < 0 ||
      ::dup2(output.get(), STDERR_FILENO) < 0 ||
      ::dup3(reports.get(), reports_descriptor, O_CLOEXEC) < 0) {
    ::_exit(1);
  }
  ::closefrom(reports_descriptor + 1);
  keep(run, limits);
}

}  // namespace superagent::hand
