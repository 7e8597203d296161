// Finds a program's inputs by stopping it at each system call that takes a path. Watching the files
// would not do: a new file matters too, if the program looked for it in vain.
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <memory>

#include "inputs.hpp"
#include "modes.hpp"
#include "superagent/wire/snapshots.hpp"
#include "system.hpp"

namespace superagent::hand {
namespace {

using Use = InputRecorder::Use;

// Where a call has its paths. "at" is a folder's descriptor and a path, and "any" is no path.
enum Shape : std::uint32_t {
  path,
  at,
  any_path,
  any_at,
  path_path,
  at_at,
  folder,
  debugging,
  foreign,  // A call of another architecture.
};

bool add_rules(void* filter) {
  bool added = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(foreign)) == 0;
  const auto add = [&](std::uint32_t action, std::initializer_list<int> calls, auto... conditions) {
    for (const int call : calls)
      added &= seccomp_rule_add(filter, action, call, sizeof...(conditions), conditions...) == 0;
  };
  const auto flag = [](unsigned argument, scmp_datum_t bit, bool is_set) {
    return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, bit, is_set ? bit : 0};
  };
  add(SCMP_ACT_TRACE(path),
      {SCMP_SYS(open),     SCMP_SYS(creat),   SCMP_SYS(stat),   SCMP_SYS(lstat),
       SCMP_SYS(stat64),   SCMP_SYS(lstat64), SCMP_SYS(statfs), SCMP_SYS(access),
       SCMP_SYS(readlink), SCMP_SYS(execve),  SCMP_SYS(chdir),  SCMP_SYS(truncate),
       SCMP_SYS(mkdir),    SCMP_SYS(mknod),   SCMP_SYS(rmdir),  SCMP_SYS(unlink),
       SCMP_SYS(chmod),    SCMP_SYS(chown),   SCMP_SYS(lchown), SCMP_SYS(utime),
       SCMP_SYS(utimes)});
  add(SCMP_ACT_TRACE(at),
      {SCMP_SYS(openat), SCMP_SYS(openat2), SCMP_SYS(faccessat), SCMP_SYS(faccessat2),
       SCMP_SYS(readlinkat), SCMP_SYS(execveat), SCMP_SYS(mkdirat), SCMP_SYS(mknodat),
       SCMP_SYS(unlinkat), SCMP_SYS(fchmodat), SCMP_SYS(fchownat), SCMP_SYS(utimensat)});
  // With that flag they are how the C library examines a file that is already open.
  add(SCMP_ACT_TRACE(at), {SCMP_SYS(newfstatat), SCMP_SYS(fstatat64)},
      flag(3, AT_EMPTY_PATH, false));
  add(SCMP_ACT_TRACE(at), {SCMP_SYS(statx)}, flag(2, AT_EMPTY_PATH, false));
  add(SCMP_ACT_TRACE(any_path), {SCMP_SYS(symlink)});
  add(SCMP_ACT_TRACE(any_at), {SCMP_SYS(symlinkat)});
  add(SCMP_ACT_TRACE(path_path), {SCMP_SYS(rename), SCMP_SYS(link)});
  add(SCMP_ACT_TRACE(at_at), {SCMP_SYS(renameat), SCMP_SYS(renameat2), SCMP_SYS(linkat)});
  add(SCMP_ACT_TRACE(folder), {SCMP_SYS(getdents), SCMP_SYS(getdents64)});
  add(SCMP_ACT_TRACE(debugging), {SCMP_SYS(ptrace)});
  add(SCMP_ACT_TRACE(debugging), {SCMP_SYS(clone)}, flag(0, CLONE_UNTRACED, true));
  // It would open files unseen. Programs do without it, as on an older kernel.
  add(SCMP_ACT_ERRNO(ENOSYS), {SCMP_SYS(io_uring_setup)});
  return added;
}

[[noreturn]] void execute_filtered(const std::vector<std::string>& command) {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter{seccomp_init(SCMP_ACT_ALLOW),
                                                                 seccomp_release};
  if (!filter || !add_rules(filter.get()) || seccomp_load(filter.get()) != 0) {
    die("cannot load the filter for tracing");
  }
  execute(command);
}

class Tracer {
 public:
  // `needs_no_tracer` is set if tracing is forbidden here, or the command traces too.
  explicit Tracer(bool& needs_no_tracer) : needs_no_tracer_{needs_no_tracer} {}

  // Gives the command's wait status. What that left running ends with this process.
  int run(const std::vector<std::string>& command);
  Inputs inputs() const { return recorder_.inputs(); }

 private:
  void resume(int status);
  void on_call();
  void note_open(const std::string& link, Use use, const std::string& below = "");
  void note_path(std::uint64_t folder_descriptor, std::uint64_t address, Use use = Use::name);

  bool& needs_no_tracer_;
  InputRecorder recorder_{wire::tree_path};
  pid_t stopped_ = 0;
};

int Tracer::run(const std::vector<std::string>& command) {
  int ends[2];
  require(::pipe2(ends, O_CLOEXEC), "make a pipe");
  const pid_t first = require(::fork(), "start a process");
  if (first == 0) {
    ::close(ends[1]);
    if (read_all(ends[0]) != "traced") ::_exit(1);
    execute_filtered(command);
  }
  constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                           PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  needs_no_tracer_ = ::ptrace(PTRACE_SEIZE, first, nullptr, options) < 0;
  if (!needs_no_tracer_) write_all(ends[1], "traced");
  ::close(ends[1]);
  while (true) {
    int status = 0;
    stopped_ = require(::waitpid(-1, &status, __WALL), "wait for the command");
    if (WIFSTOPPED(status)) {
      resume(status);
    } else if (stopped_ == first) {
      return status;
    }
  }
}

void Tracer::resume(int status) {
  const int event = status >> 16;
  const long signal = WSTOPSIG(status);
  if (event == PTRACE_EVENT_SECCOMP) on_call();
  // The kernel opens a script's interpreter by itself.
  if (event == PTRACE_EVENT_EXEC) note_open("exe", Use::name);
  const bool is_paused = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  ::ptrace(is_paused ? PTRACE_LISTEN : PTRACE_CONT, stopped_, nullptr, event == 0 ? signal : 0L);
}

void Tracer::on_call() {
  __ptrace_syscall_info call{};
  if (::ptrace(PTRACE_GET_SYSCALL_INFO, stopped_, sizeof call, &call) < 0) {
    if (errno != ESRCH) recorder_.note_whole_commit();
    return;
  }
  const auto& words = call.seccomp.args;
  constexpr auto here = static_cast<std::uint64_t>(AT_FDCWD);
  switch (call.seccomp.ret_data) {
    case path:
      return note_path(here, words[0]);
    case at:
      return note_path(words[0], words[1]);
    case any_path:
      return note_path(here, words[1]);
    case any_at:
      return note_path(words[1], words[2]);
    case path_path:
      note_path(here, words[0], Use::move);
      return note_path(here, words[1], Use::move);
    case at_at:
      note_path(words[0], words[1], Use::move);
      return note_path(words[2], words[3], Use::move);
    case folder:
      return note_open("fd/" + std::to_string(static_cast<int>(words[0])), Use::list);
    case debugging:
      needs_no_tracer_ = true;
      [[fallthrough]];
    default:
      return recorder_.note_whole_commit();
  }
}

void Tracer::note_open(const std::string& link, Use use, const std::string& below) {
  const auto target = link_target("/proc/" + std::to_string(stopped_) + "/" + link);
  if (target.empty() && errno != ENOENT) recorder_.note_whole_commit();
  if (target.starts_with('/')) recorder_.note(target + "/" + below, use, stopped_);
}

void Tracer::note_path(std::uint64_t folder_descriptor, std::uint64_t address, Use use) {
  char text[PATH_MAX];
  const iovec ours{text, sizeof text};
  // It stops short at the end of the process's memory.
  const iovec theirs{reinterpret_cast<void*>(address), sizeof text};
  const auto count = ::process_vm_readv(stopped_, &ours, 1, &theirs, 1, 0);
  if (count < 0 && errno != EFAULT && errno != ESRCH) recorder_.note_whole_commit();
  if (count <= 0 || text[0] == '\0') return;
  const std::string name(text, ::strnlen(text, count));
  if (name.starts_with('/')) return recorder_.note(name, use, stopped_);
  const int descriptor = static_cast<int>(folder_descriptor);
  note_open(descriptor == AT_FDCWD ? "cwd" : "fd/" + std::to_string(descriptor), use, name);
}

void save(const Inputs& inputs) {
  make_parents(wire::inputs_path, 0755);
  const Descriptor file{::open(wire::inputs_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644)};
  if (!write_all(file.get(), wire::encode(inputs))) die(with_errno("cannot save the inputs"));
}

[[noreturn]] void end_like(int status) {
  if (WIFSIGNALED(status)) ::raise(WTERMSIG(status));
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

}  // namespace

void trace(const std::vector<std::string>& command) {
  void* shared = ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) die(with_errno("cannot map memory"));
  bool& needs_no_tracer = *static_cast<bool*>(shared);
  if (require(::fork(), "start a process") == 0) {
    Tracer tracer{needs_no_tracer};
    const int status = tracer.run(command);
    if (status == 0) save(tracer.inputs());
    end_like(status);
  }
  int status = 0;
  require(::wait(&status), "wait for the tracer");
  // A process has one tracer at most, so a debugger or a leak checker fails under ours.
  if (status != 0 && needs_no_tracer) execute(command);
  end_like(status);
}

bool has_same_inputs(bool is_same_commit) {
  const auto inputs = wire::decode<Inputs>(read_path(wire::inputs_path)).value_or(Inputs{});
  const auto changes = read_all(STDIN_FILENO);
  return inputs.has_same_system() &&
         (is_same_commit || (changes && !inputs.whole_commit && !inputs.are_touched_by(*changes)));
}

}  // namespace superagent::hand
