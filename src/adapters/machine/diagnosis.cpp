#include "diagnosis.hpp"

#include <fstream>

#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

const char* remedy_for(std::string_view errors, bool apparmor_restricts) {
  if (errors.contains("cannot run bwrap")) {
    return "Install bubblewrap (`apt-get install bubblewrap`), or run scripts/setup.";
  }
  if (errors.contains("cannot mount /") && errors.contains("No such file")) {
    return "Create that path, or take it out of `mounts`.";
  }
  if (errors.contains("execvp") || errors.contains("another version")) {
    return "Install the superagent-hand that was built with this superagent, executable by all.";
  }
  const bool denied = errors.contains("uid map") || errors.contains("RTM_NEW") ||
                      (errors.contains("bwrap") && errors.contains("namespace"));
  if (denied && apparmor_restricts) {
    return "AppArmor blocks bubblewrap's user namespaces, as on Ubuntu 24.04. Run scripts/setup, "
           "or copy config/apparmor/superagent-bwrap to /etc/apparmor.d/ and load it with "
           "`apparmor_parser -r`.";
  }
  if (denied || errors.contains("namespace") || errors.contains("mount proc")) {
    return "Allow user namespaces: see the sysctls user.max_user_namespaces and "
           "kernel.unprivileged_userns_clone. A container must be allowed to make namespaces and "
           "mounts.";
  }
  return "Check that bubblewrap 0.8 or later works for this user: `bwrap --unshare-all --ro-bind / "
         "/ true`.";
}

}  // namespace

bool apparmor_restricts_namespaces() {
  return std::ifstream{"/proc/sys/kernel/apparmor_restrict_unprivileged_userns"}.get() == '1';
}

Error explain_failed_start(std::string_view errors, bool apparmor_restricts) {
  auto cause = "The sandbox cannot start: " + first_words(valid_utf8(errors), 500);
  if (!cause.ends_with('.')) cause += '.';
  return {.kind = ErrorKind::needs_operator,
          .cause = std::move(cause),
          .remedy = remedy_for(errors, apparmor_restricts)};
}

}  // namespace superagent::machine
