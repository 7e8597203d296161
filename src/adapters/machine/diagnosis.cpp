#include "diagnosis.hpp"

#include <fstream>

#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

const char* remedy_for(std::string_view errors, bool apparmor_restricts) {
  if (errors.contains("cannot run bwrap")) {
    return "Install bubblewrap (`apt-get install bubblewrap`).";
  }
  if (errors.contains("cannot mount /") && errors.contains("No such file")) {
    return "Create that path, or take it out of `mounts`.";
  }
  if (errors.contains("Unknown option") && errors.contains("bind-fd")) {
    return "Update bubblewrap to 0.10 or later, or share the folder with --read-only.";
  }
  if (errors.contains("need --mount")) return "Add that to the hand's options in `launch`.";
  if (errors.contains("execvp") || errors.contains("another version")) {
    return "Install the superagent-hand that was built with this superagent, executable by all, "
           "and restart the daemon.";
  }
  const bool denied = errors.contains("uid map") || errors.contains("RTM_NEW") ||
                      (errors.contains("bwrap") && errors.contains("namespace"));
  if (denied && apparmor_restricts) {
    return "AppArmor blocks bubblewrap's user namespaces, as on Ubuntu 24.04. Copy "
           "/usr/share/apparmor/extra-profiles/superagent-bwrap (in the source, "
           "config/apparmor/superagent-bwrap) to /etc/apparmor.d/ and load it with "
           "`apparmor_parser -r`.";
  }
  if (denied || errors.contains("namespace") || errors.contains("mount proc")) {
    return "Allow user namespaces: see the sysctls user.max_user_namespaces and "
           "kernel.unprivileged_userns_clone. A container must be allowed to make namespaces and "
           "mounts, and a systemd unit must not set ProtectKernelTunables, ProtectKernelLogs, "
           "ProtectHostname or RestrictNamespaces.";
  }
  return "Check that bubblewrap 0.8 or later works for this user: `bwrap --unshare-all --ro-bind / "
         "/ true`.";
}

// Null if a retry may succeed.
const char* remedy_for(const FailedStart& failure) {
  const auto& text = failure.text;
  if (text.contains("another version"))
    return "Install there the superagent-hand that was built with this superagent.";
  if (failure.rejected) {
    return "Check that `launch` starts superagent-hand, and that nothing else prints there, such "
           "as "
           "a shell's start-up file.";
  }
  if (failure.exit_code == 126 || failure.exit_code == 127 || text.contains("execve()")) {
    return "Install superagent-hand there, and give its full path in `launch` or the forced "
           "command.";
  }
  if (text.contains("bwrap") || text.contains("namespace")) return remedy_for(text, false);
  if (text.contains("superagent-hand"))
    return "Correct the hand's options, in `launch` or the forced command.";
  if (text.contains("Permission denied (") || text.contains("Host key verification failed")) {
    return "Make `launch` work for the daemon's user with no question asked: a key that is "
           "accepted "
           "there, and the host's key in known_hosts.";
  }
  return nullptr;
}

std::string sentence(const std::string& start, std::string_view text) {
  auto whole = start + first_words(join(split(valid_utf8(text), '\n'), " "), 500);
  return whole.ends_with('.') ? whole : whole + '.';
}

}  // namespace

Error explain_failed_launch(const std::string& machine, const FailedStart& failure) {
  const auto subject = "The machine `" + machine + "` ";
  if (const char* remedy = remedy_for(failure)) {
    return {ErrorKind::needs_operator, sentence(subject + "cannot be used: ", failure.text),
            remedy};
  }
  return {ErrorKind::offline, sentence(subject + "cannot be reached: ", failure.text)};
}

// Always `offline`, so that its tickets give up their slots whatever the cause.
Error explain_failed_instance(const std::string& machine, const FailedStart& failure) {
  const auto& text = failure.text;
  const char* remedy =
      text.contains("network is open") ? "Give its pods a network policy that denies everything, "
                                         "and a network plugin that enforces it."
      : text.contains("another version")
          ? "Set `hand_image` to an image of this version of superagent."
      : text.contains("image has no") ? "Add that to the image."
      : text.contains("the secret")   ? "Keep whatever mounts it away from these pods."
                                      : "";
  return {ErrorKind::offline,
          sentence("The machine `" + machine + "` cannot be used: ",
                   text.substr(0, text.find("command terminated"))),
          remedy};
}

bool apparmor_restricts_namespaces() {
  return std::ifstream{"/proc/sys/kernel/apparmor_restrict_unprivileged_userns"}.get() == '1';
}

Error explain_failed_start(std::string_view errors, bool apparmor_restricts) {
  return {.kind = ErrorKind::needs_operator,
          .cause = sentence("The sandbox cannot start: ", errors),
          .remedy = remedy_for(errors, apparmor_restricts)};
}

}  // namespace superagent::machine
