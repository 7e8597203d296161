#include "spawn.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "superagent/base/text.hpp"
#include "watched.hpp"

namespace superagent::os {
namespace {

namespace fs = std::filesystem;

// All that the child needs, made beforehand: until it executes, it shares our memory and must not
// allocate.
struct Launch {
  const char* program;
  char* const* arguments;
  char* const* environment;
  const char* directory;
  std::array<int, 3> standard;
  pid_t parent = ::getpid();
  volatile int error = 0;
  volatile bool bad_directory = false;
};

// Returns only on failure.
void become(Launch& launch) {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  if (::setsid() < 0 || ::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return;
  if (::getppid() != launch.parent) return;
  // Moved out of the way first, in case one of them is itself 0, 1 or 2.
  for (int& each : launch.standard) {
    if (each < 3) each = ::fcntl(each, F_DUPFD, 3);
  }
  for (int target = 0; target < 3; ++target) {
    if (::dup2(launch.standard[target], target) < 0) return;
  }
  ::closefrom(3);
  if (*launch.directory != '\0' && ::chdir(launch.directory) != 0) {
    launch.bad_directory = true;
    return;
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execve(launch.program, launch.arguments, launch.environment);
}

// posix_spawn cannot ask for the child to die with us, and fork would copy our page tables.
[[gnu::noinline]] pid_t start(Launch& launch) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child = ::vfork();
  if (child == 0) {
    become(launch);
    launch.error = errno;
    ::_exit(127);
  }
  if (child < 0) launch.error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return child;
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** each = environ; !command.clear_env && *each != nullptr; ++each) {
    const std::string entry = *each;
    if (!command.env.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  for (const auto& [name, value] : command.env) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::optional<std::string> if_executable(const fs::path& file) {
  std::error_code error;
  if (!fs::is_regular_file(file, error) || ::access(file.c_str(), X_OK) != 0) return std::nullopt;
  return fs::absolute(file, error).string();
}

}  // namespace

std::optional<std::string> find_program(const std::string& program) {
  if (program.contains('/')) return if_executable(program);
  const char* path = std::getenv("PATH");
  for (const fs::path directory : split(path ? path : "/usr/local/bin:/usr/bin:/bin", ':')) {
    if (auto found = if_executable(directory / program)) return found;
  }
  return std::nullopt;
}

std::unexpected<Error> cannot_start(const Command& command, const std::string& cause,
                                    std::string remedy) {
  const std::string name = command.arguments.empty() ? "a command" : command.arguments.front();
  return fail(ErrorKind::needs_operator, "Cannot start " + name + ": " + cause + ".",
              std::move(remedy));
}

Result<Spawned> spawn(const Command& command, std::array<int, 3> standard) {
  if (command.arguments.empty()) return cannot_start(command, "it is empty");
  for (const std::string& argument : command.arguments) {
    if (argument.contains('\0')) return cannot_start(command, "an argument holds a NUL byte");
  }
  const std::string& name = command.arguments.front();
  const auto program = name.contains('/') ? name : find_program(name);
  if (!program) return cannot_start(command, "it is not in PATH", "Install it.");

  const auto entries = environment_of(command);
  const auto arguments = pointers_to(command.arguments);
  const auto environment = pointers_to(entries);
  Launch launch{program->c_str(), arguments.data(), environment.data(), command.directory.c_str(),
                standard};
  const pid_t id = start(launch);
  if (launch.error == 0) {
    const int pidfd = static_cast<int>(::syscall(SYS_pidfd_open, id, 0));
    if (pidfd >= 0) return Spawned{id, pidfd};
    launch.error = errno;
    ::kill(-id, SIGKILL);
  }
  if (id > 0) ::waitpid(id, nullptr, 0);
  const std::string place = launch.bad_directory ? command.directory + ": " : "";
  return cannot_start(command, place + describe_errno(launch.error));
}

}  // namespace superagent::os
