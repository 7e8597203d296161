#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "superagent/base/enum.hpp"
#include "superagent/base/time.hpp"
#include "superagent/domain/ids.hpp"

namespace superagent {

// A program that runs for as long as its sandbox does.
struct Service {
  std::string name;
  std::string command;  // Stays in the foreground.
  std::string ready;    // Optional; repeated until it exits 0.
  // If set, it has a sandbox of its own with this root, and `command` may be empty.
  std::string image;
  std::map<std::string, std::string> env;  // Only with an image.
};

// How the operator wants a repository's sandboxes set up.
struct Recipe {
  std::string prepare;
  std::string test;
  std::vector<std::string> network;
  std::map<std::string, std::string> env;
  std::vector<std::string> mounts;  // Host paths, read-only, at the same place inside.
  std::vector<Service> services;
  std::vector<std::string> credentials;  // Names of [credentials.NAME].
  std::string lint;
  // The sandbox's root: a registry's name for an image, or "oci:FOLDER:TAG". If empty, the host's
  // /usr. Before a machine builds a workspace, it replaces this with a name that holds the digest,
  // and merges what `devcontainer` says into the other members.
  std::string image;
  std::string devcontainer;  // The path of a devcontainer.json in the trusted commit.
};

// What a repository tells coding agents in one file, such as an AGENTS.md.
struct InstructionFile {
  std::string path;
  std::vector<std::string> globs;  // The paths that it is for. With none, it is for all work.
  std::string text;
};

// A folder with a SKILL.md, which a worker reads only when a task calls for it.
struct Skill {
  std::string name;
  std::string description;
  std::string folder;  // The id of a repository's git tree, or the operator's absolute path.
};

// A commit's files, with all that it changed since `base` undone, except at `paths`.
struct PartialChange {
  std::string base;
  std::vector<std::string> paths;
};

// All that a machine needs to build a ticket's workspace, or to build it again.
struct Workspace {
  TicketId ticket;
  std::string repository;
  std::string mirror;  // Path of the bare mirror. Its refs/heads/* are the workspace's origin/*.
  std::string branch;
  std::string commit;  // Where `branch` starts in a new workspace.
  // A commit that the team vouches for: the only one on which `prepare` may reach any public host
  // or make a snapshot. Often `commit` itself.
  std::string trusted_commit;
  std::string author_name;
  std::string author_email;
  Recipe recipe;
  // A name from [machines], or empty for the daemon's own. On someone's own computer only `ticket`
  // and the author count: calls work on the folder that its owner has shared.
  std::string machine;
  // Tells its files from those of any other ticket that has or had the same id.
  std::string owner;
  // A throwaway checkout of `commit` beside the ticket's own. It lasts until the ticket's sandboxes
  // close, or one of another commit is asked for.
  bool scratch = false;
  std::optional<PartialChange> partial;  // Only for Machine::verify.
};

// What is left of a workspace that was put away.
BOOST_DEFINE_ENUM_CLASS(KeptAs,
                        nothing,  // It held nothing unpublished.
                        archive,  // Its unpublished commits and uncommitted files.
                        folder,   // All of it, since no archive could be made.
                        lost,     // Something else had deleted it.
                        expired)

struct KeptWork {
  KeptAs as = KeptAs::nothing;
  // Of an archive. A stash counts as a commit.
  int commits = 0;
  int files = 0;
  Time until{};  // Set once its ticket has ended.

  bool exists() const { return as == KeptAs::archive || as == KeptAs::folder; }
};

struct JobOutcome {
  std::optional<int> exit_code;   // None unless the command ended by itself.
  std::string ending;             // Why it has none ("stopped"), else any caveat of `verify`'s.
  std::string output;             // Readable text: all of it, or the head and tail of a long one.
  std::int64_t output_bytes = 0;  // Of what is kept for Machine::output.
  std::vector<std::string> refused_hosts;  // What the proxy turned away while it ran.
};

}  // namespace superagent
