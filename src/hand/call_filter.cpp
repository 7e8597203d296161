#include "call_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <vector>

namespace superagent::hand {
namespace {

using Program = std::vector<sock_filter>;

struct Calls {
  std::vector<unsigned> keyrings;
  std::vector<unsigned> system_v;
  unsigned fallocate;
};

// A 64-bit kernel takes the calls of 32-bit programs too, under other numbers.
#ifdef __aarch64__
constexpr unsigned older_architecture = AUDIT_ARCH_ARM;
Calls older_calls() { return {{309, 310, 311}, {299, 303, 307}, 352}; }
#else
constexpr unsigned older_architecture = AUDIT_ARCH_I386;
Calls older_calls() { return {{286, 287, 288}, {117, 393, 395, 399}, 324}; }
#endif
constexpr unsigned x32_bit = 0x40000000;

Program denying(const Calls& calls, bool shared_folder) {
  Program program{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                  BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~x32_bit)};
  const auto deny = [&](unsigned call, unsigned error) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  };
  for (const auto call : calls.keyrings) deny(call, ENOSYS);
  if (shared_folder) {
    for (const auto call : calls.system_v) deny(call, ENOSYS);
    deny(calls.fallocate, EOPNOTSUPP);  // The C library then writes instead.
  }
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return program;
}

}  // namespace

std::string call_filter(bool shared_folder) {
  const auto older = denying(older_calls(), shared_folder);
  const auto native = denying({{SYS_add_key, SYS_request_key, SYS_keyctl},
                               {SYS_shmget, SYS_semget, SYS_msgget},
                               SYS_fallocate},
                              shared_folder);
  const auto past_older = static_cast<unsigned char>(older.size());
  Program program{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, older_architecture, 0, past_older)};
  program.insert(program.end(), older.begin(), older.end());
  program.insert(program.end(), native.begin(), native.end());
  return {reinterpret_cast<const char*>(program.data()), program.size() * sizeof(sock_filter)};
}

}  // namespace superagent::hand
