#include <sys/stat.h>

#include "folder.hpp"
#include "scene.hpp"
#include "superagent/adapters/git/held.hpp"
#include "superagent/adapters/git/local_forge.hpp"
#include "superagent/os/http_server.hpp"
#include "support/environment.hpp"

namespace superagent::git {
namespace {

using ::testing::Key;
using testing::ScopedVariable;
using ::testing::StartsWith;

using Checkouts = Scene;

TEST_F(Checkouts, FollowTheRemotesBranches) {
  person("git push -q origin trunk:agent/old trunk:release/2");
  auto first = checkout();
  ASSERT_EQ(outcome(first), "ok");
  EXPECT_EQ(first->base_commit, person("git rev-parse HEAD"));
  EXPECT_EQ(first->author_name, "agent");
  EXPECT_THAT(first->branches, ElementsAre(Key("agent/old"), Key("release/2"), Key("trunk")));
  EXPECT_THAT(first->warnings, IsEmpty());
  EXPECT_EQ(in_mirror("git symbolic-ref HEAD"), "refs/heads/trunk");

  person(
      "put new; git push -q origin :agent/old; git push -q origin trunk:agent/old/er trunk:main");
  remote.default_branch = "main";
  EXPECT_THAT(checkout().value().branches,
              ElementsAre(Key("agent/old/er"), Key("main"), Key("release/2"), Key("trunk")));
  EXPECT_EQ(in_mirror("git rev-parse HEAD"), person("git rev-parse HEAD"));
}

TEST_F(Checkouts, ReadInstructionsAndTemplateAsPeopleSaveThem) {
  person(R"(printf '\xEF\xBB\xBFBe kind.\r\n' > CLAUDE.md; ln -s /etc/passwd AGENTS.md; git add .
            put docs/Pull_Request_Template.MD Why; git push -q origin trunk)");
  EXPECT_EQ(checkout().value().instructions.at(0).text, "Be kind.");
  EXPECT_EQ(checkout().value().pull_template, "Why\n");

  person(R"(seq 200000 > docs/rules; ln -sf docs/rules AGENTS.md; git add .
            put .github/PULL_REQUEST_TEMPLATE.md What; git push -q origin trunk)");
  const auto second = checkout().value();
  EXPECT_THAT(second.instructions.at(0).text,
              AllOf(StartsWith("1\n2\n"), ::testing::EndsWith("…")));
  EXPECT_LE(second.instructions.at(0).text.size(), 32768U);
  EXPECT_EQ(second.pull_template, "What\n");
}

TEST_F(Checkouts, NameTheCauseWhenThereIsNothingToStartFrom) {
  sh("git init -q --bare empty; (cd person; put more); git clone -q --depth 1 file://$PWD/person "
     "shallow");
  remote.url = root / "empty";
  EXPECT_THAT(outcome(checkout()), refusal("no commit yet"));
  remote.url = root / "shallow";
  EXPECT_THAT(outcome(checkout()), refusal("--unshallow"));
  remote.url = root / "absent";
  EXPECT_THAT(outcome(checkout()), StartsWith("needs_operator"));
}

TEST_F(Checkouts, HoldThePullRequestsVeryCommit) {
  const auto trunk = person("git rev-parse trunk");
  person("put old; git push -q origin trunk:release/2");
  auto asked = fork_pushes("first");
  asked.base_branch = "release/2";
  fork_pushes("second");
  const auto result = checkout(asked);
  ASSERT_EQ(outcome(result), "ok");
  EXPECT_EQ(result->base_commit, trunk);
  EXPECT_THAT(result->branches, ElementsAre(Key("release/2"), Key("trunk")));
  EXPECT_EQ(in_mirror("git cat-file -t " + asked.commit), "commit");

  asked.commit = std::string(40, 'a');
  EXPECT_THAT(outcome(checkout(asked)), refusal("is gone"));
  asked.number = 6;
  EXPECT_THAT(outcome(checkout(asked)), refusal("is gone"));
}

TEST_F(Checkouts, NameAPullRequestsCommitsAsTheyLanded) {
  const auto base = person("git rev-parse @");
  const auto head = person(
      "git switch -qc topic; put one; put two; git push -q origin @:refs/pull/5/head; git "
      "rev-parse @");
  const auto subjects_after = [&](const std::string& merge) {
    const auto last = person("git switch -qC trunk " + base + ";" + merge +
                             "; git push -qf origin trunk; git rev-parse @");
    const auto commits =
        checkout(PullHead{5, false, false, head, "topic", "trunk", "maya", base, last})
            .value()
            .pull_commits;
    for (const auto& commit : commits) person("git merge-base --is-ancestor " + commit + " trunk");
    return person("git log --no-walk=unsorted --format=%s " + join(commits, " ") + " | xargs");
  };
  EXPECT_EQ(subjects_after("put other; git merge -q --no-edit topic"), "Write one Write two");
  EXPECT_EQ(subjects_after("put other; git cherry-pick ..topic >&2"), "Write one Write two");
  EXPECT_EQ(subjects_after("git merge -q topic"), "Write one Write two");
  EXPECT_EQ(subjects_after("put other; git merge -q --squash topic >&2; git commit -qm Both"),
            "Both");
}

TEST_F(Checkouts, AreReadableByOthersWhateverTheUmask) {
  work("put fix");
  const auto mask = ::umask(077);
  EXPECT_EQ(outcome(publish()), "ok");
  ::umask(mask);
  EXPECT_EQ(sh("find mirrors/*.git ! -perm -o+r -o -type d ! -perm -o+x -o -perm -o+w"), "");
}

TEST_F(Checkouts, RecoverFromAKill) {
  sh("mkdir -p mirrors/acme+widgets.git.new/objects");
  ASSERT_EQ(outcome(checkout()), "ok");
  in_mirror(
      "mkdir quarantine; touch HEAD.lock packed-refs.lock refs/heads/trunk.lock "
      "objects/pack/tmp_pack_1");
  person("put new; git push -q origin trunk");
  restart();
  EXPECT_EQ(checkout().value().base_commit, person("git rev-parse HEAD"));
  EXPECT_EQ(sh("find mirrors -name '*.lock' -o -name 'tmp_*' -o -name '*.new' -o -name 'quar*'"),
            "");
}

// Destroying a loop sends SIGKILL to its children, as our own death does.
TEST_F(Checkouts, RecoverWhereverGitIsKilled) {
  work("put fix");
  for (Duration delay = 1ms; delay < 200ms; delay = delay * 3 / 2 + 1ms) {
    sh("rm -rf mirrors");
    const auto offered = candidate();
    {
      os::Loop doomed;
      const auto first = make_mirrors(doomed, root / "mirrors");
      first->admit(remote, offered, [](auto) {});
      testing::run_for(doomed, delay);
    }
    restart();
    EXPECT_EQ(outcome(admit(offered)), "ok") << delay.count();
    EXPECT_EQ(in_mirror("git fsck --no-dangling"), "");
    EXPECT_TRUE(std::filesystem::exists(
        held_pack(root / "mirrors/acme+widgets.git", offered.ticket, offered.commit)));
  }
}

TEST_F(Checkouts, JoinPacksAndKeepUnreachableObjects) {
  ASSERT_EQ(outcome(checkout()), "ok");
  const auto blobs = in_mirror(R"(for n in $(seq 51); do
    echo $n | git hash-object -w --stdin | tee -a ../ids | git pack-objects -q objects/pack/pack >&2
  done; git prune-packed; cat ../ids)");
  ASSERT_EQ(outcome(checkout()), "ok");
  EXPECT_LT(count_packs(root / "mirrors/acme+widgets.git"), 5);
  EXPECT_EQ(in_mirror("git cat-file --batch-check='%(objectname)' < ../ids"), blobs);
}

TEST_F(Checkouts, UseTheOperatorsTransportSettingsAndNoOthers) {
  sh(R"(mkdir hooks; printf '#!/bin/sh\nexit 1\n' > hooks/pre-push; chmod +x hooks/*
        git config -f gitconfig core.hooksPath $PWD/hooks
        git config -f gitconfig url.file://$PWD/.insteadOf short:
        git config -f gitconfig color.ui always; git config -f gitconfig log.showSignature true
        git config -f gitconfig push.gpgSign true; git config -f gitconfig diff.orderFile absent)");
  const ScopedVariable config{"GIT_CONFIG_GLOBAL", root / "gitconfig"};
  const ScopedVariable objects{"GIT_OBJECT_DIRECTORY", "/absent"};
  remote.url = "short:origin";
  work("put fix");
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(Checkouts, CallNothingBackOnceDestroyed) {
  mirrors->checkout(remote, {}, [](auto) { ADD_FAILURE(); });
  testing::run_until(loop, [&] { return std::filesystem::exists(root / "mirrors"); });
  mirrors.reset();
  testing::run_for(loop, 300ms);
}

// `origin` behind git's own HTTP backend.
class OverHttp : public Scene {
 protected:
  void SetUp() override {
    Scene::SetUp();
    remote.url = fmt::format("http://127.0.0.1:{}/origin", server->port());
    remote.token = "sesame-1234";
  }

  void serve(const os::ServerRequest& request, const os::HttpServer::Respond& respond) {
    auto headers = request.headers;
    if (request.target.contains("/info/refs")) ++contacts;
    if (status != 200) return respond({.status = status, .headers = {{"location", "/moved"}}});
    if (headers["authorization"] != "Basic eC1hY2Nlc3MtdG9rZW46c2VzYW1lLTEyMzQ=") {
      return respond({.status = 401, .headers = {{"www-authenticate", "Basic realm=\"git\""}}});
    }
    const auto target = split(request.target, '?');
    const os::Command backend{.arguments = {"git", "http-backend"},
                              .env = {{"GIT_PROJECT_ROOT", root.path()},
                                      {"GIT_HTTP_EXPORT_ALL", "1"},
                                      {"REMOTE_USER", "agent"},
                                      {"REQUEST_METHOD", request.method},
                                      {"PATH_INFO", target.front()},
                                      {"QUERY_STRING", target.back()},
                                      {"CONTENT_TYPE", headers["content-type"]}}};
    os::run(loop, backend, {.input = request.body}, [respond](Result<os::Exit> exit) {
      const auto& reply = exit.value().output;
      const auto type = reply.substr(reply.find("application/"));
      respond({.headers = {{"content-type", type.substr(0, type.find('\r'))}},
               .body = reply.substr(reply.find("\r\n\r\n") + 4)});
    });
  }

  int status = 200;
  int contacts = 0;
  ScopedVariable direct{"no_proxy", "127.0.0.1"};
  std::unique_ptr<os::HttpServer> server =
      os::HttpServer::listen(loop, "127.0.0.1:0", 1 << 20, [this](auto request, auto respond) {
        serve(request, respond);
      }).value();
};

TEST_F(OverHttp, TheTokenIsSentAndNeverStored) {
  work("put fix");
  ASSERT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(sh("grep -rlE 'sesame|eC1hY2Nlc3M|127.0.0.1' mirrors || true"), "");
}

TEST_F(OverHttp, TheOperatorsInsteadOfRulesLeadNowhereElse) {
  sh(fmt::format(R"(git clone -q --bare origin other
                    git config -f gitconfig url.$PWD/other.insteadOf {0}
                    git config -f gitconfig url.$PWD/other.pushInsteadOf {0})",
                 remote.url));
  const ScopedVariable config{"GIT_CONFIG_GLOBAL", root / "gitconfig"};
  work("put fix");
  ASSERT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(sh("git -C origin rev-parse agent/fix"), work("git rev-parse HEAD"));
  EXPECT_EQ(sh("git -C other branch --list agent/fix"), "");
}

TEST_F(OverHttp, FailuresAreClassified) {
  for (const auto& [code, kind] : std::map<int, std::string>{{301, "needs_operator"},
                                                             {401, "needs_operator"},
                                                             {403, "needs_operator"},
                                                             {404, "needs_operator"},
                                                             {429, "transient"},
                                                             {502, "transient"}}) {
    status = code;
    EXPECT_THAT(outcome(checkout()), AllOf(StartsWith(kind), Not(HasSubstr("sesame")))) << code;
  }
  server.reset();
  EXPECT_THAT(outcome(checkout()), StartsWith("transient"));
}

TEST_F(OverHttp, AnOutageLeavesNoBundleBehind) {
  work("put fix");
  const auto offered = candidate();
  status = 503;
  EXPECT_THAT(outcome(admit(offered)), StartsWith("transient"));
  EXPECT_FALSE(std::filesystem::exists(offered.bundle));
  status = 200;
  EXPECT_EQ(outcome(admit()), "ok");
}

TEST_F(OverHttp, CallersShareOnlyAFetchThatBeganAfterTheyAsked) {
  int answered = 0;
  const auto ask_twenty = [&] {
    for (int i = 0; i < 20; ++i) {
      mirrors->checkout(remote, {}, [&](auto result) { answered += result.has_value(); });
    }
  };
  ask_twenty();
  // The first fetch needs more requests, so it cannot have ended unseen.
  testing::run_until(loop, [&] { return contacts == 1; });
  ask_twenty();
  testing::run_until(loop, [&] { return answered == 40; });
  EXPECT_EQ(contacts, 2);
}

class Local : public Scene {
 protected:
  Result<> deliver(const std::string& branch = "agent/fix") {
    auto offered = candidate();
    offered.branch = branch;
    const auto commit = await<Admission>(loop, [&](auto done) { forge->admit(offered, done); });
    if (!commit) return std::unexpected{commit.error()};
    return await<void>(loop, [&](auto done) { forge->push(remote.repository, *commit, done); });
  }
  Result<Checkout> start(const std::string& name = "acme/widgets") {
    return await<Checkout>(loop, [&](auto done) { forge->checkout({name}, done); });
  }

  std::unique_ptr<Forge> forge = make_local_forge(
      loop, *mirrors, {{remote.repository, root / "person"}, {"lost", root / "absent"}});
};

TEST_F(Local, DeliversABranchAndTouchesNothingElse) {
  person(R"(mkdir -p .git/hooks; echo draft > README; echo x > staged; git add staged
            for hook in pre-receive update post-receive reference-transaction; do
              printf '#!/bin/sh\ntouch %s/ran\n' "$PWD" > .git/hooks/$hook
            done; chmod +x .git/hooks/*)");
  const std::string state = "cksum .git/index .git/HEAD *; git rev-parse trunk";
  const auto before = person(state);
  EXPECT_EQ(start().value().default_branch, "trunk");
  work("put fix");
  ASSERT_EQ(outcome(deliver()), "ok");
  EXPECT_EQ(person("git rev-parse agent/fix"), work("git rev-parse HEAD"));
  EXPECT_EQ(person(state), before);

  const auto pull = await<Pull>(loop, [&](auto done) {
    forge->propose({.repository = remote.repository, .branch = "agent/fix"}, done);
  });
  EXPECT_EQ(pull.value().number, 0);
  EXPECT_EQ(pull->thread.url, "branch agent/fix in " + (root / "person").string());
}

TEST_F(Local, RefusesCheckedOutBranches) {
  work("put fix");
  EXPECT_THAT(outcome(deliver("trunk")), refusal("checked out"));
  person("git config receive.denyCurrentBranch updateInstead; git switch -qc agent/fix");
  EXPECT_THAT(outcome(deliver()), refusal("checked out"));
  person("git switch -q trunk; git worktree add -q ../second agent/fix");
  EXPECT_THAT(outcome(deliver()), refusal("checked out"));
  EXPECT_EQ(person("git rev-parse agent/fix"), person("git rev-parse trunk"));
}

TEST_F(Local, ExplainsWhatItCannotDo) {
  EXPECT_THAT(outcome(start("other")), refusal("[local]"));
  EXPECT_THAT(outcome(start("lost")), StartsWith("needs_operator"));
  person("git switch -q --detach");
  EXPECT_THAT(outcome(start()), HasSubstr("on no branch"));
  EXPECT_THAT(outcome(await<void>(loop, [&](auto done) { forge->mark_ready("lost", 1, done); })),
              refusal("no pull requests"));
}

}  // namespace
}  // namespace superagent::git
