#include "call_filter.hpp"

#include <seccomp.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace superagent::hand {
namespace {

// libseccomp returns the negated errno.
void check(int result) {
  errno = -result;
  require(result, "make the filter of system calls");
}

}  // namespace

Descriptor call_filter(bool shared_folder, bool emulates_root) {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter{seccomp_init(SCMP_ACT_ALLOW),
                                                                 seccomp_release};
  if (!filter) check(-ENOMEM);
  // A 64-bit kernel runs 32-bit programs too. A call of an architecture not added here is fatal.
  if (seccomp_arch_native() == SCMP_ARCH_X86_64) {
    check(seccomp_arch_add(filter.get(), SCMP_ARCH_X86));
    check(seccomp_arch_add(filter.get(), SCMP_ARCH_X32));
  } else if (seccomp_arch_native() == SCMP_ARCH_AARCH64) {
    check(seccomp_arch_add(filter.get(), SCMP_ARCH_ARM));
  }

  const auto deny = [&](std::initializer_list<int> calls, unsigned error) {
    for (const int call : calls)
      check(seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(error), call, 0));
  };
  deny({SCMP_SYS(add_key), SCMP_SYS(request_key), SCMP_SYS(keyctl)}, ENOSYS);
  if (shared_folder) {
    // All of i386's `ipc`, since libseccomp's own rules for it miss a call that names a version.
    deny({SCMP_SYS(shmget), SCMP_SYS(semget), SCMP_SYS(msgget), SCMP_SYS(ipc)}, ENOSYS);
    deny({SCMP_SYS(fallocate)}, EOPNOTSUPP);  // The C library then writes instead.
  }
  if (emulates_root) {
    deny({SCMP_SYS(chown), SCMP_SYS(fchown), SCMP_SYS(fchownat), SCMP_SYS(lchown), SCMP_SYS(setuid),
          SCMP_SYS(setreuid), SCMP_SYS(setresuid), SCMP_SYS(setgid), SCMP_SYS(setregid),
          SCMP_SYS(setresgid), SCMP_SYS(setgroups)},
         0);
  }

  Descriptor program = memory_file("");
  check(seccomp_export_bpf(filter.get(), require(program.get(), "make a file in memory")));
  ::lseek(program.get(), 0, SEEK_SET);
  return program;
}

}  // namespace superagent::hand
