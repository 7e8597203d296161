// What is pushed is a copy of each commit, if the operator wants sign-offs or signatures.
#include <fmt/core.h>

#include "admit.hpp"
#include "folder.hpp"
#include "signing.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {

void Admit::copy_next() {
  const bool wants_copies = !remote_.signing_key.empty() || candidate_.sign_off;
  if (!wants_copies || copies_.size() == own_commits_.size()) {
    if (copies_.contains(head_)) head_ = copies_.at(head_);
    // Only now, since the remote holds the copies of earlier commits.
    return check_branch_tip();
  }
  const auto original = own_commits_[copies_.size()];
  const auto store = [this, original](const std::string& text) {
    run(quarantined({"hash-object", "-t", "commit", "-w", "--stdin"}), text,
        [this, original](const std::string& copy) {
          copies_.emplace(original, trim(copy));
          copy_next();
        });
  };
  run(quarantined({"cat-file", "commit", original}), "", [this, store](const std::string& commit) {
    sign_off(text_to_sign(commit, copies_, remote_),
             [this, store](const std::string& text) { sign(text, store); });
  });
}

// Only a commit's author can vouch for it, so a person's keeps its message.
void Admit::sign_off(const std::string& text, WithOutput next) {
  const auto header = text.substr(0, text.find("\n\n") + 2);
  const auto agent = fmt::format("{} <{}>", remote_.author_name, remote_.author_email);
  if (!candidate_.sign_off || !header.contains("\nauthor " + agent)) return next(text);
  run(git({"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--trailer",
           "Signed-off-by: " + agent}),
      text.substr(header.size()),
      [header, next](const std::string& message) { next(header + message); });
}

void Admit::sign(const std::string& text, WithOutput next) {
  if (remote_.signing_key.empty()) return next(text);
  const auto note =
      private_folder(mirror_.path) / "signatures" / signing_digest(text, remote_.signing_key);
  if (const auto known = read_whole(note); !known.empty()) return next(with_signature(text, known));
  attempt(sign_command(remote_.signing_key), {.input = text}, [=, this](const os::Exit& exit) {
    if (!exit.ok()) {
      return finish(fail(ErrorKind::needs_operator, "Cannot sign a commit: " + complaint(exit),
                         "Set signing_key to an SSH private key that has no passphrase."));
    }
    write_whole(note, exit.output);
    next(with_signature(text, exit.output));
  });
}

}  // namespace superagent::git
