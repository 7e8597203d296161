#include "rig.hpp"

#include <unistd.h>

#include <cstdlib>
#include <tuple>

#include "superagent/os/process.hpp"

namespace superagent::machine {

namespace fs = std::filesystem;
using testing::await;

Rig::Rig() {
  // This program is tests/adapters/machine/machine_test in the build folder.
  options.hand = fs::weakly_canonical(fs::canonical("/proc/self/exe").parent_path() /
                                      "../../../superagent-hand");
  options.directory = state / "machine";
  options.disk_reserve_mb = 1;
  fs::create_directories(directory / "clone");
  fs::create_directories(state);
  fs::permissions(state, fs::perms::owner_all);
  workspace = {.ticket = TicketId{1},
               .repository = "acme/widgets",
               .mirror = state / "mirror.git",
               .branch = "agent/fix",
               .author_name = "Agent",
               .author_email = "agent@example.com"};
  host("git init -q -b main && git init -q --bare -b main " + workspace.mirror);
  workspace.trusted_commit = workspace.commit = push("echo one >file; echo built >.gitignore");
}

Rig::~Rig() {
  restart();
  // An overlay leaves a folder that its owner may not enter.
  if (::geteuid() != 0)
    std::ignore = std::system(("chmod -fR u+rwx " + directory.path().string()).c_str());
}

Host& Rig::machine() {
  if (!machine_) {
    proxy_ = proxy::make_proxy(loop, credentials);
    machine_ = make_machine(loop, *proxy_, options);
  }
  return *machine_;
}

void Rig::restart() { machine_.reset(); }

std::string Rig::host(const std::string& command) {
  const os::Command shell{.arguments = {"sh", "-ec", "umask 022; " + command},
                          .env = {{"GIT_CONFIG_GLOBAL", "/dev/null"}},
                          .directory = directory / "clone"};
  const auto exit =
      await<os::Exit>(loop, [&](auto done) { os::run(loop, shell, {}, done); }).value();
  EXPECT_TRUE(exit.ok()) << command << "\n" << exit.errors;
  return std::string{trim(exit.output)};
}

std::string Rig::push(const std::string& change) {
  return host(change +
              "; git add -A; git -c user.name=maya -c user.email=maya@example.com commit -qm change"
              "; git push -q " +
              workspace.mirror + " HEAD; git rev-parse HEAD");
}

int Rig::count_processes(const std::string& marker) {
  int count = 0;
  for (const auto& entry : fs::directory_iterator{"/proc"}) {
    if (testing::read_file(entry.path() / "cmdline").contains(marker)) ++count;
  }
  return count;
}

JobSpec Rig::job(const std::string& command, Duration timeout) {
  return {.id = JobId{++last_job_}, .command = command, .timeout = timeout, .inline_bytes = 8000};
}

Rig::Pending Rig::start(const JobSpec& spec) {
  auto pending = std::make_shared<Pending::element_type>();
  machine().run(workspace, spec, [pending](Result<JobOutcome> result) { *pending = result; });
  return pending;
}

Rig::Pending Rig::start_and_wait(const JobSpec& spec) {
  auto pending = start(spec);
  testing::run_until(loop,
                     [&] { return machine().output(spec.id, 0, 1000).text.contains("started"); });
  return pending;
}

JobOutcome Rig::finish(const Pending& pending) {
  if (!testing::run_until(loop, [&] { return pending->has_value(); })) return {};
  EXPECT_EQ(verdict(**pending), "ok");
  return (*pending)->value_or(JobOutcome{});
}

std::string Rig::output_of(const std::string& command) {
  const auto outcome = run(command);
  EXPECT_EQ(outcome.exit_code, 0) << command << "\n" << outcome.ending << "\n" << outcome.output;
  return outcome.output;
}

JobOutcome Rig::verify(const std::string& command) {
  const auto outcome =
      await<JobOutcome>(loop, [&](auto done) { machine().verify(workspace, job(command), done); });
  EXPECT_EQ(verdict(outcome), "ok");
  return outcome.value_or(JobOutcome{});
}

Result<> Rig::open() {
  return await<void>(loop, [&](auto done) { machine().open(workspace, done); });
}

Result<KeptWork> Rig::archive() {
  return testing::await<KeptWork>(loop, [&](auto done) { machine().archive(workspace, done); });
}

Result<> Rig::discard() {
  return testing::await<void>(loop, [&](auto done) { machine().discard(workspace, done); });
}

void Rig::close() {
  EXPECT_EQ(verdict(await<void>(loop, [&](auto done) { machine().close(workspace.ticket, done); })),
            "ok");
}

}  // namespace superagent::machine
