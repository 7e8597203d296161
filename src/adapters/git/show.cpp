// Admitted commits, for a person or a reviewer to read.
#include <fmt/core.h>

#include "code_owners.hpp"
#include "folder.hpp"
#include "held.hpp"
#include "inspection.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

template <class T>
class Show : public Inspection {
 public:
  Show(os::Loop& loop, Mirror& mirror, const Remote& remote, std::string commit, Done<T> done)
      : Inspection{loop, mirror, remote}, commit_{std::move(commit)}, done_{std::move(done)} {}

 protected:
  // Fills `shown_`, and finishes.
  virtual void read() = 0;

  const std::string commit_;
  T shown_;

 private:
  void answer(const Result<>& outcome) override {
    remove_quarantine();
    done_(outcome ? Result<T>{std::move(shown_)} : std::unexpected{outcome.error()});
  }

  void begin() override {
    if (const auto valid = check_commit_id(commit_); !valid) return finish(valid);
    open_quarantine(mirror_.path);
    const auto held = find_held(mirror_.path, commit_);
    if (!held) return read();
    unpack(read_whole(held->pack), [this] { read(); });
  }

  Done<T> done_;
};

class ShowCommits final : public Show<std::string> {
 public:
  using Show::Show;

 private:
  // With `--text`, one NUL byte hides nothing.
  void read() override {
    inspect({"log", "--reverse", "--format=%an <%ae>%n%B", "--patch", "--unified=1", "--text",
             "--diff-merges=remerge", commit_, "--not", "--branches"},
            "", [this](const std::string& log) {
              shown_ = valid_utf8(log);
              finish({});
            });
  }
};

// With the usual three, a reviewer spends a request on reading around each hunk.
constexpr const char* context_lines = "-U12";

class ShowChange final : public Show<Change> {
 public:
  ShowChange(os::Loop& loop, Mirror& mirror, const Remote& remote, std::string commit,
             std::string base_branch, Done<Change> done)
      : Show{loop, mirror, remote, std::move(commit), std::move(done)},
        base_branch_{std::move(base_branch)} {}

 private:
  void read() override {
    const auto tip = "refs/heads/" + base_branch_;
    attempt(quarantined({"merge-base", tip, commit_}), {.timeout = local_timeout},
            [this](const os::Exit& exit) {
              shown_.base = trim(exit.output);
              if (!shown_.base.empty()) return read_diff(shown_.base);
              inspect({"hash-object", "-t", "tree", "--stdin"}, "",
                      [this](const std::string& tree) { read_diff(std::string{trim(tree)}); });
            });
  }

  void read_diff(const std::string& from) {
    inspect({"diff", "-M", "--name-only", "-z", from, commit_}, "", [=, this](const auto& names) {
      inspect({"diff", "-M", context_lines, from, commit_}, "",
              [=, this](const std::string& patch) {
                shown_.files = files_in(names, patch);
                read_owners(patch);
              });
    });
  }

  // From the base, so that a change cannot choose its own reviewers.
  void read_owners(const std::string& patch) {
    const auto request = fmt::format("{0}.github/CODEOWNERS\n{0}CODEOWNERS\n{0}docs/CODEOWNERS\n",
                                     "refs/heads/" + base_branch_ + ":");
    run(git({"cat-file", "--batch=%(objectsize)"}), request, [=, this](std::string_view reply) {
      while (reply.starts_with("refs/")) reply.remove_prefix(reply.find('\n') + 1);
      const auto size = reply.empty() ? 0 : std::stoull(std::string{head(reply, 20)});
      shown_.owners = owners_of(reply.substr(reply.find('\n') + 1, size), shown_.files);
      find_reverted(patch);
    });
  }

  // The message is a model's word, so the patches are compared.
  void find_reverted(const std::string& patch) {
    inspect({"log", "-1", "--format=%B", commit_}, "", [=, this](const std::string& message) {
      constexpr std::string_view mark = "This reverts commit ";
      const auto at = message.find(mark);
      const auto id = at == message.npos ? "" : message.substr(at + mark.size(), commit_.size());
      if (!check_commit_id(id)) return finish({});
      // Outside the quarantine, where only the remote's commits are.
      attempt(git({"diff", "-M", context_lines, id, id + "^", "--"}), {.timeout = local_timeout},
              [=, this](const os::Exit& undone) {
                undone.ok() ? compare(patch, undone.output) : finish({});
              });
    });
  }

  void compare(const std::string& patch, const std::string& undone) {
    inspect({"patch-id", "--verbatim"}, patch, [=, this](const std::string& ours) {
      inspect({"patch-id", "--verbatim"}, undone, [=, this](const std::string& theirs) {
        shown_.is_revert = !ours.empty() && ours == theirs;
        finish({});
      });
    });
  }

  const std::string base_branch_;
};

}  // namespace

OperationPtr make_show(os::Loop& loop, Mirror& mirror, const Remote& remote,
                       const std::string& commit, Done<std::string> done) {
  return std::make_shared<ShowCommits>(loop, mirror, remote, commit, std::move(done));
}

OperationPtr make_show_change(os::Loop& loop, Mirror& mirror, const Remote& remote,
                              const std::string& commit, const std::string& base_branch,
                              Done<Change> done) {
  return std::make_shared<ShowChange>(loop, mirror, remote, commit, base_branch, std::move(done));
}

}  // namespace superagent::git
