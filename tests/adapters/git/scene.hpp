#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "superagent/adapters/git/mirrors.hpp"
#include "superagent/os/process.hpp"
#include "support/files.hpp"
#include "support/loop.hpp"

namespace superagent::git {

using ::testing::AllOf;
using testing::await;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// "ok", or the error's kind and text.
template <class T>
std::string outcome(const Result<T>& result) {
  if (result) return "ok";
  return fmt::format("{}: {}", name_of(result.error().kind), result.error().message());
}

inline auto refusal(const std::string& words) {
  return AllOf(::testing::StartsWith("permanent"), HasSubstr(words));
}

// A bare `origin` whose default branch is `trunk`, and two clones: `person`, and `work` on
// agent/fix. Scripts start in the folder that holds them, and have `put FILE [TEXT]` to commit.
class Scene : public ::testing::Test {
 protected:
  void SetUp() override {
    sh(R"(git init -q --bare --template= -b trunk origin
          git init -q --template= -b trunk person
          cd person && git remote add origin ../origin
          mkdir -p .github/workflows && seq 20 > .github/workflows/ci.yml && git add . && put README
          git push -q origin trunk
          cd .. && git clone -q --template= origin work && git -C work switch -qc agent/fix)");
  }

  std::string sh(const std::string& script) {
    const std::string put = R"sh(put() {
      mkdir -p "$(dirname "$1")"; echo "${2:-$1}" > "$1"; git add "$1"; git commit -qm "Write $1"
    }
    )sh";
    const os::Command command{.arguments = {"bash", "-ec", put + script},
                              .env = {{"PATH", std::getenv("PATH")},
                                      {"GIT_CONFIG_NOSYSTEM", "1"},
                                      {"GIT_AUTHOR_NAME", "maya"},
                                      {"GIT_COMMITTER_NAME", "maya"},
                                      {"EMAIL", "maya@example.org"}},
                              .clear_env = true,
                              .directory = root.path()};
    const auto exit = await<os::Exit>(loop, [&](auto done) { os::run(loop, command, {}, done); });
    EXPECT_TRUE(exit.value().ok()) << script << "\n" << exit->errors;
    return std::string{trim(exit->output)};
  }
  std::string work(const std::string& script) { return sh("cd work\n" + script); }
  std::string person(const std::string& script) { return sh("cd person\n" + script); }
  std::string in_mirror(const std::string& script) { return sh("cd mirrors/*.git\n" + script); }

  Result<Checkout> checkout(const std::optional<PullHead>& pull = {}) {
    return await<Checkout>(
        loop, [&](auto done) { mirrors->checkout(remote, {remote.repository, pull}, done); });
  }

  Candidate candidate() {
    const auto commit =
        work("git bundle create -q ../out.bundle HEAD --not --remotes || true; git rev-parse HEAD");
    const auto bundle = root / "out.bundle";
    return {.repository = remote.repository,
            .ticket = TicketId{7},
            .bundle = std::filesystem::exists(bundle) ? bundle.string() : "",
            .commit = commit,
            .branch = "agent/fix",
            .base_branch = "trunk",
            .protected_paths = {".github/workflows/"},
            .rewriting = rewriting,
            .own_commits = own_commits,
            .replaceable = replaceable,
            .sign_off = sign_off};
  }

  Result<std::string> admit(const Candidate& offered) {
    const auto admitted =
        await<Admission>(loop, [&](auto done) { mirrors->admit(remote, offered, done); });
    if (!admitted) return std::unexpected{admitted.error()};
    leases[admitted->commit] = admitted->replaces;
    std::ranges::copy(admitted->own_commits, std::back_inserter(own_commits));
    return admitted->commit;
  }
  Result<std::string> admit() { return admit(candidate()); }

  Result<> push(const std::string& commit, const std::string& branch = "agent/fix") {
    return await<void>(loop, [&](auto done) {
      mirrors->push(remote, {commit, branch, leases[commit], own_commits}, done);
    });
  }

  Result<> publish() {
    const auto commit = admit();
    return commit ? push(*commit) : std::unexpected{commit.error()};
  }

  // Adds a commit to pull request 5, whose branch is called agent/fix in its fork.
  PullHead fork_pushes(const std::string& file) {
    const auto commit = person("git switch -q --detach; put " + file +
                               "; git push -qf origin HEAD:refs/pull/5/head; git rev-parse HEAD");
    return {.number = 5,
            .from_fork = true,
            .commit = commit,
            .branch = "agent/fix",
            .base_branch = "trunk"};
  }

  void restart() { mirrors = make_mirrors(loop, root / "mirrors"); }

  // What the engine would give, or keep.
  Rewriting rewriting = Rewriting::none;
  std::string replaceable;
  bool sign_off = false;
  std::vector<std::string> own_commits;
  std::map<std::string, std::string> leases;

  testing::TemporaryDirectory root;
  os::Loop loop;
  std::unique_ptr<Mirrors> mirrors = make_mirrors(loop, root / "mirrors");
  Remote remote{.repository = "acme/widgets",
                .url = "file://" + (root / "origin").string(),
                .default_branch = "trunk",
                .author_name = "agent",
                .author_email = "agent@example.org"};
};

}  // namespace superagent::git
