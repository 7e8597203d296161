#include <gmock/gmock.h>

#include "draft.hpp"
#include "superagent/app/survey/survey.hpp"
#include "superagent/base/text.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace superagent::survey {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using testing::ScopedVariable;
using testing::write_file;

// With no tool in PATH, a proposal follows from the files alone.
class Proposals : public ::testing::Test {
 protected:
  Recipe propose(const std::map<std::string, std::string>& files) {
    std::filesystem::remove_all(root / "tree");
    for (const auto& [name, content] : files) write_file(root / "tree" / name, content);
    auto proposal = propose_recipe(root / "tree", [this](const std::string& image) {
      return has_images ? Result<>{} : refuse(image + " is not there.");
    });
    notes = join(proposal.notes, "\n");
    return proposal.recipe;
  }

  // A stand-in that tells its version and its place.
  std::string install(const std::string& path, const std::string& version) {
    const std::filesystem::path program = root / path;
    write_file(program, "#!/bin/sh\ncase $1 in *version) echo " + version + ";; *) echo " +
                            program.string() + ";; esac\n");
    permissions(program, std::filesystem::perms::owner_all);
    return program.parent_path();
  }

  bool has_images = false;
  std::string notes;
  testing::TemporaryDirectory root;
  ScopedVariable home{"HOME", root / "home"};
  ScopedVariable cargo_home{"CARGO_HOME", root / "home/.cargo"};
  ScopedVariable path{"PATH", root / "tools/bin"};
};

TEST_F(Proposals, AreEmptyForAnUnknownProject) {
  const auto recipe = propose({{"README", "Hello"}, {"docs/requirements.txt", "sphinx"}});
  EXPECT_EQ(recipe.prepare, "");
  EXPECT_EQ(recipe.test, "");
  EXPECT_THAT(recipe.env, IsEmpty());
}

TEST_F(Proposals, SurviveBrokenManifests) {
  const auto recipe = propose({{"package.json", "{"},
                               {"pyproject.toml", "[["},
                               {"Cargo.toml", std::string(100'000, 'a')},
                               {".cargo/config.toml", "source = 1\nregistries = [2]"}});
  EXPECT_EQ(recipe.test, "cargo test --workspace");
}

TEST_F(Proposals, FollowTheLockfile) {
  const std::string manifest = "\xEF\xBB\xBF{\"scripts\": {\"test\": \"x\"}}\r\n";
  const auto pnpm =
      propose({{"package.json", manifest}, {"pnpm-lock.yaml", "lockfileVersion: '6.0'\r\n"}});
  EXPECT_THAT(pnpm.prepare, HasSubstr("pnpm@8"));
  EXPECT_EQ(pnpm.test, "pnpm test");
  EXPECT_THAT(propose({{"package.json", manifest}, {"yarn.lock", "#\n__metadata:\n"}}).prepare,
              HasSubstr("yarn install --immutable"));
  EXPECT_THAT(
      propose({{"pyproject.toml", "[project.optional-dependencies]\ntest = []"}, {"uv.lock", ""}})
          .prepare,
      HasSubstr("uv sync --frozen --inexact --extra test"));
  EXPECT_THAT(propose({{"pyproject.toml", "[tool.poetry]"}}).prepare, HasSubstr("poetry install"));
}

TEST_F(Proposals, AllowWhereALockfileDownloadsFromAndNoMore) {
  const auto recipe =
      propose({{"package.json", "{}"},
               {"package-lock.json", R"("resolved": "https://me:pw@A.example/@s/x.tgz",
                                                        "resolved": "http://127.0.0.1:81/x.tgz",
                                                        "url": "https://funding.example/")"},
               {"Cargo.toml", ""},
               {"Cargo.lock",
                "source = \"registry+https://name.example/index\"\n"
                "source = \"git+https://git.example/x?rev=1\"\n"}});
  EXPECT_THAT(recipe.network, ElementsAre("127.0.0.1:81", "a.example", "git.example"));
}

TEST_F(Proposals, ReadCargosDefaultIndexFromItsCache) {
  write_file(root / "home/.cargo/registry/index/crates-io.example-0123/config.json",
             R"({"dl": "https://files.example/crates"})");
  write_file(root / "home/.cargo/registry/index/other.example-0123/config.json", "{}");
  EXPECT_THAT(propose({{"Cargo.toml", ""}}).network,
              ElementsAre("crates-io.example", "files.example"));
}

TEST_F(Proposals, ChooseRequirementsAndTheTestRunner) {
  const auto plain = propose({{"requirements.txt", "# pytest is not needed\n"},
                              {"requirements-dev.txt", ""},
                              {"requirements-gpu.txt", ""},
                              {"tests/test_a.py", "import unittest\n"}});
  EXPECT_THAT(plain.prepare, HasSubstr("-r requirements-dev.txt"));
  EXPECT_THAT(plain.prepare, Not(HasSubstr("gpu")));
  EXPECT_EQ(plain.test, "python -m unittest discover -s tests");
  EXPECT_EQ(propose({{"setup.py", ""}, {"a/test_a.py", "def test_a(): pass"}}).test,
            "python -m pytest");
  EXPECT_EQ(propose({{"setup.py", ""}}).test, "");
}

TEST_F(Proposals, CoverEachPartOfAMix) {
  const auto recipe = propose({{"go.mod", ""},
                               {"tools/go.mod", ""},
                               {"it's web/package.json", R"({"scripts": {"test": "x"}})"}});
  EXPECT_EQ(recipe.test, R"((cd './it'\''s web' && npm test) && go test ./...)");
}

TEST_F(Proposals, CoverWorkspaces) {
  EXPECT_EQ(propose({{"package.json", R"({"workspaces": ["packages/*"]})"},
                     {"packages/a/package.json", R"({"scripts": {"test": "x"}})"}})
                .test,
            "npm run test --workspaces --if-present");
  EXPECT_EQ(propose({{"package.json", "{}"}, {"pnpm-workspace.yaml", "packages: [a]"}}).test,
            "pnpm --recursive --if-present run test");
  EXPECT_THAT(propose({{"go.work", ""}, {"a/go.mod", ""}}).test, HasSubstr("go list -m"));
  EXPECT_THAT(propose({{"pyproject.toml", "[tool.uv.workspace]"}, {"uv.lock", ""}}).prepare,
              HasSubstr("--all-packages"));
  EXPECT_EQ(propose({{"package.json", "{}"},
                     {"apps/web/package.json", R"({"scripts": {"test": "x"}})"},
                     {"services/api/go.mod", ""}})
                .test,
            "(cd ./apps/web && npm test) && (cd ./services/api && go test ./...)");
}

TEST_F(Proposals, TakeOneBuildSystemOfSeveral) {
  const std::string makefile = "all:\ntest: all\nlint:\n";
  EXPECT_THAT(propose({{"Makefile", makefile}, {"meson.build", "project('a')"}}).test,
              AllOf(HasSubstr("meson test"), Not(HasSubstr("make"))));
  EXPECT_EQ(propose({{"Makefile", makefile}, {"go.mod", ""}}).test, "go test ./...");
  EXPECT_EQ(propose({{"pom.xml", "<"}, {"build.gradle", ""}}).test, "mvn -B -ntp test");
  EXPECT_EQ(propose({{"Makefile", makefile}}).lint, "make lint");
  EXPECT_EQ(propose({{"Gemfile", "gem 'jekyll'"}, {"Makefile", "test := 1\n"}}).test, "");
}

TEST_F(Proposals, UseAWrapperAndAllowWhereItDownloadsFrom) {
  const auto recipe =
      propose({{"build.gradle.kts", R"(maven { url = uri("https://libs.example/m2") })"},
               {"gradlew", ""},
               {"gradle/wrapper/gradle-wrapper.properties",
                R"(distributionUrl=https\://dist.example/gradle.zip)"}});
  EXPECT_THAT(recipe.test, HasSubstr("./gradlew"));
  EXPECT_THAT(recipe.network, ElementsAre("dist.example", "libs.example"));
}

TEST_F(Proposals, NameOnlyALinterThatIsInstalled) {
  EXPECT_EQ(propose({{"package.json", R"({"scripts": {"lint": "x"}})"}}).lint, "npm run lint");
  EXPECT_EQ(propose({{"pyproject.toml", "[tool.ruff]"}}).lint, "");
  EXPECT_EQ(
      propose({{"pyproject.toml", "[tool.ruff]\n[dependency-groups]\ndev = ['ruff>=1']"}}).lint,
      "ruff check");
}

TEST_F(Proposals, PointKarmaAtTheHostsChromium) {
  const std::string manifest = R"({"devDependencies": {"karma-chrome-launcher": "2"}})";
  EXPECT_EQ(propose({{"package.json", manifest}}).env.at("CHROME_BIN"), "chromium");
  EXPECT_THAT(notes, HasSubstr("It needs `chromium`"));
  EXPECT_FALSE(propose({{"package.json", "{}"}}).env.contains("CHROME_BIN"));
  has_images = true;
  EXPECT_FALSE(propose({{"package.json", manifest}, {".nvmrc", "74"}}).env.contains("CHROME_BIN"));
}

std::string workflow(const std::string& versions) {
  return "jobs:\n  test:\n    strategy: {matrix: {node: " + versions +
         "}}\n    steps:\n"
         "      - {uses: pnpm/action-setup@v4, with: {version: 9.10}}\n"
         "      - uses: actions/setup-node@v4\n        with:\n"
         "          node-version: ${{ matrix.node }}\n";
}

TEST_F(Proposals, FindThePinnedVersionAmongThoseInstalled) {
  const auto usual = install("tools/bin/node", "v70.1.0");
  const auto other = install("home/.nvm/versions/node/v72.3.0/bin/node", "v72.3.0");
  const auto folder_with = [&](std::map<std::string, std::string> files) {
    files.insert({{"package.json", "{}"}});
    return split(propose(files).env.at("PATH"), ':').front();
  };
  EXPECT_EQ(folder_with({}), usual);
  EXPECT_EQ(folder_with({{".nvmrc", "v72.0.1\r\n"}}), other);
  EXPECT_EQ(folder_with({{".nvmrc", "lts/*"}}), usual);
  EXPECT_EQ(folder_with({{".tool-versions", "ruby 3.1\nnodejs 72.3.0"}}), other);
  EXPECT_EQ(folder_with({{"package.json", R"({"engines": {"node": ">=71"}})"}}), other);
  EXPECT_EQ(folder_with({{".github/workflows/a.yml", workflow("[72, latest]")}}), other);
  EXPECT_EQ(folder_with({{".github/workflows/a.yml", workflow("[70.x, 72]")}}), usual);
  EXPECT_EQ(folder_with({{".github/workflows/a.yml", workflow("[71, 73]")}}), other);
  EXPECT_EQ(folder_with({{".github/workflows/a.yml", workflow("[72]")}, {".node-version", "70"}}),
            usual);
  EXPECT_EQ(folder_with({{".github/workflows/a.yml", "jobs: [["}}), usual);
}

TEST_F(Proposals, OfferAnImageForAVersionThatIsNotInstalled) {
  install("tools/bin/node", "v70.1.0");
  const std::map<std::string, std::string> files{
      {"package.json", "{}"},
      {"pnpm-lock.yaml", ""},
      {".github/workflows/a.yaml", workflow("[74, 72]")}};
  const auto without = propose(files);
  EXPECT_THAT(without.prepare, HasSubstr("pnpm@9.10"));
  EXPECT_EQ(without.image, "");
  EXPECT_THAT(notes,
              AllOf(HasSubstr("Node 72 or 74, says its CI workflow, and this machine has 70."),
                    HasSubstr("node:74 is not there")));
  has_images = true;
  const auto with = propose(files);
  EXPECT_EQ(with.image, "node:74");
  EXPECT_THAT(with.mounts, IsEmpty());
  EXPECT_THAT(notes, HasSubstr("this machine has 70."));
  EXPECT_EQ(propose({{"setup.py", ""}, {".python-version", "3.90.1"}}).image, "python:3.90");
  EXPECT_EQ(propose({{"go.mod", "go 1.90.2"}}).image, "golang:1.90");
  EXPECT_EQ(propose({{"Cargo.toml", ""}, {"rust-toolchain.toml", "channel = '1.900.0'"}}).image,
            "rust:1.900");
  EXPECT_EQ(propose({{"Cargo.toml", ""}, {"rust-toolchain", "nightly-2024-01-02"}}).image, "");
  EXPECT_EQ(propose({{"pom.xml", "<java.version>90</java.version>"}}).image,
            "maven:3-eclipse-temurin-90");
}

TEST_F(Proposals, TakeNoImageThatLacksAnotherOfItsLanguages) {
  has_images = true;
  EXPECT_EQ(propose({{"package.json", "{}"}, {".nvmrc", "74"}, {"go.mod", ""}}).image, "");
  EXPECT_THAT(notes, AllOf(HasSubstr("node:74"), HasSubstr("only one of Go, Node.")));
}

TEST_F(Proposals, UseADevcontainerThatCanWork) {
  const auto with = [&](const std::string& json) {
    return propose({{".devcontainer/devcontainer.json", json}, {"go.mod", ""}}).devcontainer;
  };
  EXPECT_EQ(with(R"({"image": "a"})"), "");
  EXPECT_THAT(notes, HasSubstr("a is not there"));
  has_images = true;
  EXPECT_EQ(with(R"({"image": "a", "privileged": true})"), ".devcontainer/devcontainer.json");
  EXPECT_THAT(notes, HasSubstr("privileged"));
  EXPECT_EQ(with(R"({"image": "a", "features": {"features.example/go:1": {}}})"), "");
  EXPECT_EQ(with("{"), "");
  EXPECT_THAT(notes, HasSubstr("line"));
}

TEST_F(Proposals, AddCopilotsStepsThatASandboxCanRun) {
  const auto recipe = propose({{"package.json", "{}"},
                               {"package-lock.json", "{}"},
                               {".github/workflows/copilot-setup-steps.yml", R"(jobs:
  copilot-setup-steps:
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get install libvips
      - run: npm ci
      - run: echo 'made' > it
        working-directory: web
        env: {MODE: a b, TOKEN: "${{ secrets.TOKEN }}"}
)"}});
  EXPECT_THAT(
      recipe.prepare,
      EndsWith(
          R"(--no-audit && (cd ./web && export 'MODE=a b' && bash -ec 'echo '\''made'\'' > it'))"));
  EXPECT_THAT(notes, HasSubstr("`sudo apt-get install libvips` needs GitHub's runner"));
}

TEST_F(Proposals, NeverMountAHomeOrCredentials) {
  for (const char* file : {"home/bin/x", "home/.local/bin/x", "home/.cargo/bin/x", "kit/bin/x",
                           "kit/.npmrc", "home/node/bin/x", "home/node/etc/npmrc"}) {
    write_file(root / file, "");
  }
  Draft draft;
  for (const char* prefix : {"", "home", "home/.local", "home/.cargo", "kit"}) {
    EXPECT_FALSE(draft.add_toolchain(root / prefix / "bin/x", {"bin"})) << prefix;
  }
  EXPECT_TRUE(draft.add_toolchain(root / "home/node/bin/x", {"bin", "lib"}));
  EXPECT_THAT(std::move(draft).finish().recipe.mounts,
              ElementsAre((root / "home/node/bin").string()));
}

TEST(Addresses, BecomeNetworkEntries) {
  EXPECT_EQ(network_entry("sparse+https://Mirror.example/index/"), "mirror.example");
  EXPECT_EQ(network_entry("http://localhost/simple"), "localhost:80");
  EXPECT_EQ(network_entry("http://[::1]:8080/@scope/x"), "[::1]:8080");
  EXPECT_EQ(network_entry("https://me:a/b@host.example/x"), "host.example");
  EXPECT_EQ(network_entry("file:///srv/index"), "");
  EXPECT_EQ(network_entry("https://${HOST}/"), "");
}

PROPERTY(Addresses, LoseTheirLogin, (std::string password)) {
  std::erase(password, '/');
  RC_ASSERT(without_login("https://me:" + password + "@host.example:1/@s/?token=x") ==
            "https://host.example:1/@s/");
}

TEST(Workers, FitTheMemory) {
  EXPECT_EQ(propose_max_workers(std::int64_t{1} << 40), 1);
  EXPECT_EQ(propose_max_workers(1), 32);
  const auto memory_mb = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) >> 20;
  EXPECT_LE(propose_max_workers(memory_mb / 4), 3);
}

}  // namespace
}  // namespace superagent::survey
