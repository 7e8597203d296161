#pragma once

// An instance is a machine that was made for one workspace, and is itself the sandbox. Jobs have
// the hand's own user there, and can write /workspace, /home/sandbox, /tmp and
// `instance_state_path`.
//
//   superagent-hand install FOLDER   fills the folder that will be /.superagent, read-only
//   hand instance-init [ADDRESS...]  process 1, which ends when the link does or if none comes
//   hand instance                    the link: a pool machine's hand, which can be started once
//
// The link is refused if one of the addresses, each "host:port", can be reached.
namespace superagent::wire {

inline constexpr const char* instance_state_path = "/.superagent/state";
// The name of its one mirror.
inline constexpr const char* instance_mirror = "repository";
// The paths that `hand fingerprint` passes over, as `git ls-files -z` prints them.
inline constexpr const char* ignored_list_path = "/tmp/.superagent-ignored";

}  // namespace superagent::wire
