#include "transport.hpp"

#include <cstdlib>

#include "superagent/os/launcher.hpp"

namespace superagent::machine {
namespace {

auto launcher_of(os::Loop& loop, os::Command command, Duration grace, std::string remedy) {
  return [&loop, grace, command = std::move(command),
          remedy = std::move(remedy)](Transport::Ended ended) {
    auto child = os::start_launcher(loop, command, grace, std::move(ended));
    if (!child) child.error().remedy = remedy;
    return child;
  };
}

}  // namespace

os::Command bare_command(std::vector<std::string> arguments,
                         std::initializer_list<const char*> variables) {
  os::Command command{
      .arguments = std::move(arguments), .env = {{"PATH", "/usr/bin:/bin"}}, .clear_env = true};
  for (const char* name : variables) {
    if (const char* value = std::getenv(name)) command.env[name] = value;
  }
  return command;
}

Transport local_transport(os::Loop& loop, const Options& options) {
  return {.launch = launcher_of(loop, bare_command({options.hand, "local"}), 0ms,
                                "Build or install superagent-hand beside superagent."),
          .explain = [](const FailedStart& failure) {
            return explain_failed_start(failure.text, apparmor_restricts_namespaces());
          }};
}

Transport instance_transport(os::Loop& loop, const Options& options, const std::string& machine,
                             const os::Command& link) {
  return {.launch = launcher_of(loop, link, 0ms, "Install it."),
          .explain = std::bind_front(explain_failed_instance, machine),
          .silence_timeout = options.launchers.at(machine).silence_timeout};
}

Transport remote_transport(os::Loop& loop, const Options& options, const std::string& machine) {
  const auto& launcher = options.launchers.at(machine);
  // srun passes on all that it is given.
  auto command = bare_command(launcher.command,
                              {"PATH", "HOME", "USER", "LOGNAME", "SSH_AUTH_SOCK", "KRB5CCNAME",
                               "XDG_RUNTIME_DIR", "SLURM_CONF", "SLURM_CONF_SERVER"});
  // A child has no terminal, so ssh would ask in a window instead.
  command.env["SSH_ASKPASS_REQUIRE"] = "never";
  // srun passes this on too, and the daemon's own may be anything.
  std::error_code ignored;
  if (const char* home = std::getenv("HOME");
      home && std::filesystem::is_directory(home, ignored)) {
    command.directory = home;
  }
  return {.launch = launcher_of(loop, command, time_to_withdraw,
                                "Install it, or correct `launch` in [machines." + machine + "]."),
          .explain = std::bind_front(explain_failed_launch, machine),
          .start_timeout = launcher.start_timeout,
          .silence_timeout = launcher.silence_timeout};
}

}  // namespace superagent::machine
