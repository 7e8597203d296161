#include "superagent/domain/changed_tests.hpp"

#include <gmock/gmock.h>

#include <random>

#include "superagent/domain/globs.hpp"

namespace superagent {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

FileDiff edited(const std::string& path, const std::string& lines = "+x\n") {
  return {path, "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n" + lines};
}

ChangedTests tests_in(std::vector<FileDiff> files, const std::vector<std::string>& globs = {}) {
  return tests_of({.base = "base", .files = std::move(files)}, globs);
}

TEST(ChangedTests, AreKnownByTheUsualNames) {
  for (const char* path : {"tests/a.py", "pkg/test_a.py", "a_test.go", "src/a.test.ts", "test.js",
                           "src/test/java/ATest.java", "spec/a_spec.rb", "a/testdata/in.json"})
    EXPECT_THAT(tests_in({edited(path)}).paths, ElementsAre(path));
  for (const char* path : {"latest.py", "contest/a.c", "src/Latest.java", "tests/README.md"})
    EXPECT_THAT(tests_in({edited(path)}).paths, IsEmpty()) << path;
}

TEST(ChangedTests, TheOperatorsGlobsReplaceThem) {
  const auto tests = tests_in({edited("tests/a.py"), edited("x/y/a.t"), edited("checks/b")},
                              {clean_glob("*.t"), clean_glob("./checks/")});
  EXPECT_THAT(tests.paths, ElementsAre("x/y/a.t", "checks/b"));
  EXPECT_TRUE(tests.has_other_code);
}

TEST(ChangedTests, TakeAlongOnlyABuildFileThatNamesOne) {
  EXPECT_THAT(tests_in({edited("a_test.cpp"), edited("CMakeLists.txt", "+add_test(a_test)\n"),
                        edited("lib/CMakeLists.txt", "+add_library(b)\n")})
                  .paths,
              ElementsAre("a_test.cpp", "CMakeLists.txt"));
}

TEST(ChangedTests, RustsInlineTestsAreNoticed) {
  EXPECT_TRUE(tests_in({edited("src/lib.rs", "+    #[test]\n")}).has_inline_tests);
  EXPECT_FALSE(tests_in({edited("src/lib.rs", "+#[inline]\n")}).has_inline_tests);
}

TEST(ChangedTests, ThoseDeletedSkippedOrLoosenedAreNamed) {
  const auto tests = tests_in({
      {"tests/gone.py", "diff --git a/x b/x\ndeleted file mode 100644\n@@ -1 +0,0 @@\n-x\n"},
      edited("tests/a.py", "-    def test_edges(self):\n-        pass\n"),
      edited("tests/b.js", "-  it('adds', () => {\n+  it.skip('adds', () => {\n"),
      edited("c_test.cpp", "-  EXPECT_EQ(f(), 3);\n+  EXPECT_GE(f(), 0);\n"),
  });
  EXPECT_THAT(tests.deleted, ElementsAre("tests/gone.py", "test_edges"));
  EXPECT_THAT(tests.skipped, ElementsAre("tests/b.js"));
  EXPECT_THAT(tests.loosened, ElementsAre("c_test.cpp"));
}

TEST(ChangedTests, LinesThatOnlyMoveAreNoLoss) {
  const std::vector<std::string> lines{"def test_a(self):",
                                       "assert f() == 1",
                                       "@skip('slow')",
                                       "it('x', () => {",
                                       "TEST(A, B) {",
                                       "",
                                       "test(`",
                                       "(\"",
                                       "é"};
  std::mt19937 dice{1};
  for (int round = 0; round < 500; ++round) {
    std::string removed;
    std::string added;
    for (auto count = dice() % 6; count > 0; --count) {
      const std::string& line = lines[dice() % lines.size()];
      removed += "-" + line + "\n";
      added += "+" + std::string(dice() % 5, ' ') + line + "\r\n";
    }
    const auto tests = tests_in({edited("tests/a", removed), edited("tests/b", added)});
    EXPECT_EQ(tests.deleted.size() + tests.skipped.size() + tests.loosened.size(), 0U) << removed;
  }
}

TEST(ChangedTests, AnErrorThatThePassingRunPrintsTooIsNoSignOfALoadFailure) {
  const std::string expected = "caught ImportError, as it should\n";
  EXPECT_TRUE(could_not_load(expected, "OK\n"));
  EXPECT_FALSE(could_not_load(expected + "FAILED\n", expected + "OK\n"));
  EXPECT_TRUE(could_not_load("FAIL\texample.com/a [build failed]\r\n", "ok\n"));
}

}  // namespace
}  // namespace superagent
