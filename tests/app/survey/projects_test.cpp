#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <future>

#include "draft.hpp"
#include "superagent/app/survey/survey.hpp"
#include "superagent/os/http_server.hpp"
#include "superagent/os/process.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/loop.hpp"

#define SKIP_WITHOUT(program) \
  if (!os::find_program(program)) GTEST_SKIP() << (program) << " is absent"

namespace superagent::survey {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::ScopedVariable;

// Runs proposals with the real tools, in a bubblewrap that has only /usr and the proposed mounts.
// The folder `registry` is served on loopback.
class Projects : public ::testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT("bwrap"); }

  void write(const std::string& name, const std::string& content) {
    testing::write_file(root / name, boost::replace_all_copy(content, "ADDRESS", address));
  }

  os::Exit run(os::Command command) {
    command.directory = root.path();
    return testing::await<os::Exit>(
               loop,
               [&](auto done) { os::run(loop, command, {.timeout = testing::patience}, done); })
        .value();
  }

  std::string sh(const std::string& script) {
    const auto exit = run({.arguments = {"bash", "-ec", script}});
    EXPECT_TRUE(exit.ok()) << script << "\n" << exit.errors;
    return std::string{trim(exit.output)};
  }

  void propose() {
    sh("mkdir home tmp; cd tree; git init -q; git add .");
    // On another thread, since it may ask our registry.
    auto proposal = std::async(std::launch::async, propose_recipe, root / "tree",
                               [](const std::string&) -> Result<> { return refuse("No images."); });
    testing::run_until(loop, [&] { return proposal.wait_for(0s) == std::future_status::ready; });
    recipe = proposal.get().recipe;
    EXPECT_THAT(recipe.prepare, Not(HasSubstr("sesame")));
    for (const auto& [name, value] : recipe.env) EXPECT_THAT(value, Not(HasSubstr("sesame")));
  }

  os::Exit in_sandbox(const std::string& script, bool online) {
    auto words = split(
        "bwrap --unshare-all --die-with-parent --clearenv --uid 1000 --gid 1000 --ro-bind /usr "
        "/usr "
        "--symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc "
        "--dev /dev --ro-bind /etc/alternatives /etc/alternatives --ro-bind passwd /etc/passwd "
        "--bind tree /workspace --bind home /home --bind tmp /tmp --chdir /workspace "
        "--setenv HOME /home --setenv PATH /usr/local/bin:/usr/bin --setenv LANG C.UTF-8",
        ' ');
    write("passwd", "sandbox:x:1000:1000::/home:/bin/bash\n");
    if (online) words.emplace_back("--share-net");
    for (const auto& mount : recipe.mounts) words.insert(words.end(), {"--ro-bind", mount, mount});
    std::string exports;
    for (const auto& [name, value] : recipe.env)
      exports += fmt::format("export {}=\"{}\"\n", name, value);
    words.insert(words.end(), {"bash", "-c", exports + script});
    return run({.arguments = words});
  }

  void expect_success(const std::string& script, bool online = false) {
    const auto exit = in_sandbox(script, online);
    EXPECT_TRUE(exit.ok()) << script << "\n" << exit.output << exit.errors;
  }

  // The services are killed with the sandbox.
  std::string test_with_services() const {
    std::string script;
    for (const auto& service : recipe.services) {
      script += fmt::format("bash -c {} &\nuntil {}; do kill -0 $! || exit 9; sleep 0.1; done\n",
                            shell_word(service.command), service.ready);
    }
    return script + recipe.test;
  }

  // `source` holds the right answer, 42.
  void expect_working_recipe(const std::string& source) {
    expect_success(recipe.prepare, true);
    expect_success(test_with_services());
    EXPECT_EQ(sh("git -C tree diff --name-only"), "");
    expect_success("test -z \"$(git ls-files --others --exclude-standard | tee /dev/stderr)\"");
    sh("sed -i s/42/7/ tree/" + source);
    EXPECT_FALSE(in_sandbox(test_with_services(), false).ok());
  }

  testing::TemporaryDirectory root;
  os::Loop loop;
  std::unique_ptr<os::HttpServer> server =
      os::HttpServer::listen(loop, "127.0.0.1:0", 1 << 20, [this](auto request, auto respond) {
        const auto file = root / ("registry" + request.target);
        if (!exists(file)) return respond({.status = 404});
        if (!is_directory(file)) return respond({.body = testing::read_file(file)});
        respond({.headers = {{"content-type", "text/html"}},
                 .body = testing::read_file(file / "index")});
      }).value();
  std::string address = fmt::format("127.0.0.1:{}", server->port());
  ScopedVariable direct{"no_proxy", "127.0.0.1"};
  Recipe recipe;
};

TEST_F(Projects, Npm) {
  SKIP_WITHOUT("npm");
  write("package/package.json", R"({"name": "two", "version": "1.0.0"})");
  write("package/index.js", "module.exports = 2");
  write("npmrc", "registry=http://ADDRESS/\n//ADDRESS/:_authToken=sesame\nupdate-notifier=false\n");
  sh("mkdir registry; tar czf registry/two.tgz package");
  write("tree/package.json",
        R"({"dependencies": {"two": "1.0.0"}, "scripts": {"test": "node t.js"}})");
  write("tree/package-lock.json", R"({"lockfileVersion": 3, "packages": {
      "": {"dependencies": {"two": "1.0.0"}},
      "node_modules/two": {"version": "1.0.0", "resolved": "http://ADDRESS/two.tgz"}}})");
  write("tree/t.js", "require('assert').equal(40 + require('two'), 42)");
  const ScopedVariable settings{"NPM_CONFIG_USERCONFIG", root / "npmrc"};
  propose();
  EXPECT_THAT(recipe.network, ElementsAre(address));
  expect_working_recipe("t.js");
}

// The package called pg8000 is a stand-in that runs psql; the server is real.
TEST_F(Projects, PythonWithPostgres) {
  SKIP_WITHOUT("pip");
  if (names_in("/usr/lib/postgresql").empty()) GTEST_SKIP() << "PostgreSQL is absent";
  write("wheel/pg8000.py",
        "import os, subprocess\ndef ask(sql): return int(subprocess.check_output("
        "['psql', os.environ['DATABASE_URL'], '-qAtc', sql]))\n");
  write("wheel/pg8000-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: pg8000\nVersion: 1\n");
  write("wheel/pg8000-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
  write("wheel/pg8000-1.dist-info/RECORD", "");
  write("registry/simple/pg8000/index",
        "<!DOCTYPE html><a href='/pg8000-1-py3-none-any.whl'>1</a>");
  sh("cd wheel; python3 -m zipfile -c ../registry/pg8000-1-py3-none-any.whl *");
  write("tree/requirements.txt", "pg8000==1\r\n");
  write("tree/tests/test_sum.py",
        "import pg8000, unittest\nclass Sum(unittest.TestCase):\n"
        "  def test_sum(self): assert pg8000.ask('select 40 + 2') == 42\n");
  const ScopedVariable index{"PIP_INDEX_URL", "http://me:sesame@" + address + "/simple"};
  const ScopedVariable no_settings{"PIP_CONFIG_FILE", "/dev/null"};
  propose();
  EXPECT_THAT(recipe.network, ElementsAre(address));
  expect_working_recipe("tests/test_sum.py");
  sh("git -C tree checkout -q .");
  expect_success(test_with_services());
}

TEST_F(Projects, Cargo) {
  SKIP_WITHOUT("cargo");
  write("two-1.0.0/Cargo.toml", "[package]\nname = 'two'\nversion = '1.0.0'\n");
  write("two-1.0.0/src/lib.rs", "pub const TWO: i32 = 2;");
  const auto sum =
      sh("mkdir registry; tar cz two-1.0.0 | tee registry/two.crate | sha256sum | cut -c-64");
  write("registry/config.json", R"({"dl": "http://ADDRESS/{crate}.crate"})");
  write("registry/3/t/two",
        R"({"name":"two","vers":"1.0.0","deps":[],"features":{},"cksum":")" + sum + "\"}");
  write("cargo/config.toml",
        "[source.crates-io]\nreplace-with = 'ours'\n[registries.ours]\n"
        "index = 'sparse+http://ADDRESS/'\ntoken = 'sesame'\n");
  write(
      "tree/Cargo.toml",
      "[package]\nname = 'sum'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\ntwo = '1'\n");
  write("tree/src/lib.rs", "#[test] fn sum() { assert_eq!(40 + two::TWO, 42); }");
  const ScopedVariable settings{"CARGO_HOME", root / "cargo"};
  propose();
  EXPECT_THAT(recipe.network, ElementsAre(address));
  expect_working_recipe("src/lib.rs");
}

// A stand-in for cargo, since the real one's default index is not on loopback.
TEST_F(Projects, CargoThatHasNeverDownloaded) {
  write("registry/config.json", R"({"dl": "https://files.example/crates"})");
  write("bin/cargo",
        "#!/bin/sh\n[ -z \"$no_proxy$NO_PROXY\" ] || exit 0\n"
        "echo '  failed to download from `http://ADDRESS/config.json`' >&2; exit 101\n");
  write("tree/Cargo.toml", "");
  sh("chmod +x bin/cargo");
  const ScopedVariable also_direct{"NO_PROXY", "127.0.0.1"};
  const ScopedVariable settings{"CARGO_HOME", root / "cargo"};
  const ScopedVariable path{"PATH", (root / "bin").string() + ":/usr/bin"};
  propose();
  EXPECT_THAT(recipe.network, ElementsAre(address, "files.example"));
}

TEST_F(Projects, Meson) {
  // Else it would be installed from pip's index.
  const ScopedVariable path{"PATH", "/usr/bin"};
  SKIP_WITHOUT("meson");
  write("tree/meson.build", "project('sum', 'c')\ntest('sum', executable('sum', 'sum.c'))\n");
  write("tree/sum.c", "int main(void) { return 40 + 2 != 42; }");
  propose();
  expect_working_recipe("sum.c");
}

TEST_F(Projects, CMake) {
  write("tree/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nPROJECT (sum C)\nenable_testing()\n"
        "add_executable(sum sum.c)\nadd_test(NAME sum COMMAND sum)\n");
  write("tree/sum.c", "int main(void) { return 40 + 2 != 42; }");
  propose();
  expect_working_recipe("sum.c");
}

TEST_F(Projects, CMakeWithoutCTest) {
  write("tree/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(sum C)\noption(SUM_BUILD_TESTS \"\" OFF)\n"
        "if(SUM_BUILD_TESTS)\nadd_executable(sum_test sum.c)\nendif()\n");
  write("tree/sum.c", "int main(void) { return 40 + 2 != 42; }");
  propose();
  expect_working_recipe("sum.c");
}

TEST_F(Projects, Make) {
  write("tree/Makefile", "all: sum\ncheck:\n\t./sum\n");
  write("tree/.gitignore", "sum\n");
  write("tree/sum.c", "int main(void) { return 40 + 2 != 42; }");
  propose();
  expect_working_recipe("sum.c");
}

TEST_F(Projects, Autotools) {
  SKIP_WITHOUT("automake");
  write("tree/configure.ac",
        "AC_INIT([sum], "
        "[1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
  write("tree/Makefile.am", "check_PROGRAMS = sum\nTESTS = sum\n");
  write("tree/.gitignore", "*\n!configure.ac\n!Makefile.am\n!sum.c\n");
  write("tree/sum.c", "int main(void) { return 40 + 2 != 42; }");
  propose();
  expect_working_recipe("sum.c");
}

TEST_F(Projects, GoWorkspace) {
  SKIP_WITHOUT("go");
  write("tree/go.work", "go 1.18\nuse ./sum\n");
  write("tree/sum/go.mod", "module sum\ngo 1.18\n");
  write("tree/sum/sum_test.go",
        "package sum\nimport \"testing\"\nfunc TestSum(t *testing.T) { if 40+2 != 42 { t.Fail() } "
        "}\n");
  propose();
  expect_working_recipe("sum/sum_test.go");
}

TEST_F(Projects, Bundler) {
  SKIP_WITHOUT("bundle");
  write("tree/Gemfile", "gem 'two', path: 'two'\n");
  write("tree/two/two.gemspec",
        "Gem::Specification.new('two', '1') { |s| s.summary = 'Two'; s.author = 'A' }\n");
  write("tree/two/lib/two.rb", "TWO = 2\n");
  write("tree/test/sum_test.rb", "require 'two'\nexit 40 + TWO == 42\n");
  propose();
  expect_working_recipe("test/sum_test.rb");
}

}  // namespace
}  // namespace superagent::survey
