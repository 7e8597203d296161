#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "instructions.hpp"
#include "linked.hpp"
#include "pull_commits.hpp"
#include "skills.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_template_bytes = 8 << 10;
constexpr std::size_t max_warnings = 10;

using Paths = std::vector<std::string>;

// Those of `paths` that have one of the `names` in any letter case, in the order of `names`.
Paths named(const Paths& paths, const Paths& names) {
  Paths found;
  for (const auto& name : names) {
    std::ranges::copy_if(paths, std::back_inserter(found),
                         [&](const auto& path) { return equal_ignoring_case(path, name); });
  }
  return found;
}

Paths template_names() {
  Paths names;
  for (const char* folder : {".github/", "", "docs/"}) {
    for (const char* extension : {".md", ".txt", ""}) {
      names.push_back(fmt::format("{}pull_request_template{}", folder, extension));
    }
  }
  return names;
}

// The text in one reply of `cat-file --batch`, which may be cut short; empty unless it is a file.
std::string blob_text(std::string_view reply, std::size_t max_bytes) {
  const auto line_end = reply.find('\n');
  const auto header = split(reply.substr(0, line_end), ' ');
  if (header.size() != 3 || header[1] != "blob") return {};
  return plain_text(reply.substr(line_end + 1, std::stoull(header[2])), max_bytes);
}

class CheckOut final : public LinkFetcher {
 public:
  CheckOut(os::Loop& loop, Mirror& mirror, const Remote& remote, const CheckoutRequest& request,
           Done<Checkout> done)
      : LinkFetcher{loop, mirror, remote}, request_{request}, done_{std::move(done)} {}

 private:
  void begin() override {
    if (pull_) {
      if (auto valid = check_commit_id(pull_->commit); !valid) return finish(valid);
    }
    refresh([this] { check_branches(); });
  }

  void check_branches() {
    if (!mirror_.has_refs("refs/heads/")) {
      return finish(refuse(remote_.repository + " has no commit yet.",
                           "Give it a first commit, then ask again."));
    }
    if (mirror_.tip(remote_.default_branch).empty()) {
      return finish(
          refuse(fmt::format("{} has no branch {}.", remote_.repository, remote_.default_branch)));
    }
    if (!pull_) return read_guidance();
    mirror_.commit_at(pull_ref(pull_->commit)).empty() ? fetch_pull() : list_pull();
  }

  void list_pull() {
    const auto base = mirror_.tip(pull_->base_branch);
    find_pull_commits(
        [this](Arguments arguments, WithOutput next) {
          run(git(std::move(arguments)), "", std::move(next));
        },
        *pull_, base.empty() ? mirror_.tip(remote_.default_branch) : base,
        [this](std::vector<std::string> commits) {
          pull_commits_ = std::move(commits);
          read_guidance();
        });
  }

  std::string pull_ref(std::string_view name) const {
    return fmt::format("refs/{}/{}/{}", pull_->from_fork ? "forks" : "pulls", pull_->number, name);
  }

  void fetch_pull() {
    fetch({fmt::format("+refs/pull/{}/head:{}", pull_->number, pull_ref("head"))},
          [this](const os::Exit& exit) {
            if (exit.errors.contains("couldn't find remote ref")) return fetch_pull_commit();
            if (!exit.ok()) return finish(std::unexpected{remote_error(remote_, "fetch", exit)});
            run(git({"rev-parse", pull_ref("head")}), "",
                [this](const std::string& head) { remember_head(std::string{trim(head)}); });
          });
  }

  // Under its own id, so that a fork's commits are still known as such after a force push.
  void remember_head(const std::string& head) {
    set_refs({{pull_ref(head), head}}, [this, head] {
      if (head == pull_->commit) return list_pull();
      fetch_pull_commit();
    });
  }

  // The head has moved. git asks the remote for nothing if the commit came with the newer ones.
  void fetch_pull_commit() {
    fetch({pull_->commit + ":" + pull_ref(pull_->commit)}, [this](const os::Exit& exit) {
      if (exit.ok()) {
        mirror_.refs[pull_ref(pull_->commit)] = pull_->commit;
        // The mirror may never have seen the branch at this commit.
        const Rewrite move{pull_->commit, mirror_.tip(pull_->branch), pull_->branch};
        if (pull_->from_fork || !pull_->open || move.after.empty()) return list_pull();
        return note_rewrites({move}, [this] { list_pull(); });
      }
      if (!exit.errors.contains("not our ref") && !exit.errors.contains("unadvertised object")) {
        return finish(std::unexpected{remote_error(remote_, "fetch", exit)});
      }
      if (!pull_->merge_commit.empty()) return list_pull();
      finish(refuse(fmt::format("Commit {} of pull request #{} is gone from {}.", pull_->commit,
                                pull_->number, remote_.repository),
                    "Its branch was probably rewritten; ask again to work on the present head."));
    });
  }

  void read_guidance() {
    guidance_.commit = mirror_.tip(remote_.default_branch);
    if (guidance_.commit == mirror_.guidance.commit) return fetch_links();
    run(git({"ls-tree", "-z", "--name-only", guidance_.commit, "--", ".", ".github/", "docs/"}), "",
        [this](const std::string& listing) {
          paths_ = split(listing, '\0');
          read_instructions();
        });
  }

  RunGit run_git() {
    return [this](Arguments arguments, std::string input, WithOutput next) {
      run(git(std::move(arguments)), std::move(input), std::move(next));
    };
  }

  void read_instructions() {
    find_instructions(run_git(), guidance_.commit, [this](std::vector<InstructionFile> files) {
      guidance_.instructions = std::move(files);
      read_template();
    });
  }

  void read_template() {
    read_first(named(paths_, template_names()), max_template_bytes,
               [this](const std::string& text) {
                 guidance_.pull_template = text;
                 read_skills();
               });
  }

  void read_skills() {
    find_skills(run_git(), guidance_.commit, paths_, [this](FoundSkills found) {
      for (const auto& warning : found.warnings)
        log::warning("{}: {}", remote_.repository, warning);
      guidance_.skills = std::move(found.skills);
      guidance_.warnings = std::move(found.warnings);
      mirror_.guidance = guidance_;
      fetch_links();
    });
  }

  // The first of `paths` that leads to some text within the tree.
  void read_first(Paths paths, std::size_t max_bytes, WithOutput next) {
    if (paths.empty()) return next("");
    const auto request = fmt::format("{}:{}\n", guidance_.commit, paths.front());
    paths.erase(paths.begin());
    attempt(git({"cat-file", "--batch", "--follow-symlinks"}),
            {.input = request, .max_output = 4 * max_bytes},
            [this, paths, max_bytes, next](const os::Exit& exit) {
              if (!exit.ok() && !exit.truncated) return finish(mirror_fault(complaint(exit)));
              const auto text = blob_text(exit.output, max_bytes);
              if (trim(text).empty()) return read_first(paths, max_bytes, next);
              next(text);
            });
  }

  void fetch_links() {
    Wanted wanted{.commits = {guidance_.commit},
                  .readable = request_.readable,
                  .updates_branches = !request_.revisions.empty()};
    if (pull_) wanted.commits.push_back(pull_->commit);
    for (const auto& revision : request_.revisions) {
      const auto commit = check_commit_id(revision) ? revision : mirror_.tip(revision);
      if (!commit.empty()) wanted.commits.push_back(commit);
    }
    fetch_linked(std::move(wanted), [this](const Failures& failures) {
      const auto logged = std::exchange(mirror_.unfetched, {});
      for (const auto& [path, why] : failures) {
        if (mirror_.unfetched.size() == max_warnings) break;
        mirror_.unfetched.push_back(why);
        if (std::ranges::count(logged, why) == 0) log::warning("{}: {}", remote_.repository, why);
      }
      finish({});
    });
  }

  void answer(const Result<>& outcome) override {
    if (!outcome) return done_(std::unexpected{outcome.error()});
    Checkout checkout{.mirror = mirror_.path,
                      .default_branch = remote_.default_branch,
                      .base_commit = mirror_.tip(remote_.default_branch),
                      .instructions = mirror_.guidance.instructions,
                      .pull_template = mirror_.guidance.pull_template,
                      .author_name = remote_.author_name,
                      .author_email = remote_.author_email,
                      .warnings = mirror_.guidance.warnings,
                      .skills = mirror_.guidance.skills};
    std::ranges::copy(mirror_.unfetched, std::back_inserter(checkout.warnings));
    checkout.branches = mirror_.tips();
    checkout.pull_commits = pull_commits_;
    done_(std::move(checkout));
  }

  const CheckoutRequest request_;
  const std::optional<PullHead>& pull_ = request_.pull;
  Done<Checkout> done_;
  std::vector<std::string> pull_commits_;
  Paths paths_;
  Guidance guidance_;
};

}  // namespace

OperationPtr make_checkout(os::Loop& loop, Mirror& mirror, const Remote& remote,
                           const CheckoutRequest& request, Done<Checkout> done) {
  return std::make_shared<CheckOut>(loop, mirror, remote, request, std::move(done));
}

}  // namespace superagent::git
