#include "superagent/domain/changed_tests.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "superagent/base/text.hpp"
#include "superagent/domain/globs.hpp"

namespace superagent {
namespace {

using Patterns = std::span<const char* const>;

constexpr std::size_t max_line_bytes = 400;
constexpr std::size_t max_name_bytes = 80;

// For any name along a path.
constexpr std::array test_names{
    "[tT]est",       "[tT]ests", "spec",        "specs",    "__tests__", "__snapshots__",
    "__mocks__",     "testdata", "testsuite",   "unittest", "unittests", "test_*",
    "test-*",        "test.*",   "tests.*",     "*_test.*", "*_tests.*", "*_unittest.*",
    "*-test.*",      "*.test.*", "*.test-d.ts", "*.spec.*", "*_spec.rb", "*[a-z]Test.*",
    "*[a-z]Tests.*", "*.Tests",  "conftest.py"};
constexpr std::array build_names{"CMakeLists.txt", "*.cmake",     "*[mM]akefile*", "meson.build",
                                 "BUILD",          "BUILD.bazel", "Cargo.toml"};

// For lines without their indentation.
constexpr std::array definitions{"def test*",  "async def test*", "func Test*",     "fn test*",
                                 "it([\"'`]*", "test([\"'`]*",    "*.test([\"'`]*", "it [\"']*",
                                 "TEST(*",     "TEST_[FP](*",     "TEST_CASE*(*",   "*void test*"};
constexpr std::array skips{"*.skip(*",    "@*.skip*",          "@skip*",       "*.xfail*",
                           "*skipTest(*", "*expectedFailure*", "*.only(*",     "xit(*",
                           "xdescribe(*", "*skip: true*",      "*t.Skip*(*",   "#\\[ignore*",
                           "@Disabled*",  "@Ignore*",          "*GTEST_SKIP*", "TEST*DISABLED_*"};
constexpr std::array assertions{"*assert*",       "*Assert*",  "*ASSERT*", "*expect(*",
                                "EXPECT_*",       "REQUIRE*",  "CHECK*",   "*.should*",
                                "*raises(*",      "require.*", "t.Error*", "t.Fatal*",
                                "*t.*[eE]qual(*", "*t.ok(*",   "*t.is(*",  "*t.throws(*"};
constexpr std::array comments{"//*",      "# *",    "/\\**", "\\* *",
                              "import *", "from *", "use *", "#include*"};
constexpr std::array load_errors{"*ImportError*",
                                 "*ModuleNotFoundError*",
                                 "*error*during collection*",
                                 "*Cannot find module*",
                                 "*ERR_MODULE_NOT_FOUND*",
                                 "*does not provide an export*",
                                 "*SyntaxError: Named export*",
                                 "*error TS[0-9]*",
                                 "*[0-9]:[0-9]*: error: *",
                                 "*: fatal error: *",
                                 "*undefined reference to*",
                                 "*error: undefined symbol*",
                                 "CMake Error*",
                                 "*No rule to make target*",
                                 "*could not compile*",
                                 "*\\[build failed]",
                                 "*\\[setup failed]",
                                 "*COMPILATION ERROR*",
                                 "*Compilation failed*",
                                 "*LoadError*"};

bool fits(Patterns patterns, const std::string& text) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return ::fnmatch(pattern, text.c_str(), 0) == 0; });
}

std::string name_of(const FileDiff& file) { return file.path.substr(file.path.rfind('/') + 1); }

bool is_deleted(const FileDiff& file) { return file.patch.contains("\ndeleted file mode "); }

// Those that the patch adds or removes, with white space evened out.
std::multiset<std::string> lines_of(const FileDiff& file, char sign) {
  std::multiset<std::string> lines;
  const auto hunks = std::min(file.patch.find("\n@@"), file.patch.size());
  for (const std::string& line : split(std::string_view{file.patch}.substr(hunks), '\n')) {
    if (line.front() == sign) lines.insert(first_words(line.substr(1), max_line_bytes));
  }
  return lines;
}

// Without the parameters and the body, which may change while the test stays.
std::string test_name(const std::string& line) {
  const auto quote = line.find_first_of("\"'`");
  if (quote <= line.find('(') + 1 && quote != line.npos)
    return line.substr(quote + 1, line.find(line[quote], quote + 1) - quote - 1);
  const auto start = line.starts_with("TEST") ? line : line.substr(0, line.find('('));
  return line.starts_with("TEST") ? start.substr(0, start.find(')') + 1)
                                  : start.substr(start.rfind(' ') + 1);
}

// A line that was only moved, even to another file, is no loss.
void note_weakening(const std::vector<const FileDiff*>& files, ChangedTests& tests) {
  std::set<std::string> added;
  std::set<std::string> removed;
  for (const FileDiff* file : files) {
    for (const std::string& line : lines_of(*file, '+')) {
      added.insert(line);
      if (fits(definitions, line) || fits(skips, line)) added.insert(test_name(line));
    }
    removed.merge(lines_of(*file, '-'));
  }
  for (const FileDiff* file : files) {
    if (is_deleted(*file)) {
      tests.deleted.push_back(file->path);
      continue;
    }
    bool is_loosened = false;
    for (const std::string& line : lines_of(*file, '-')) {
      if (added.contains(line) || fits(comments, line)) continue;
      if (!fits(definitions, line)) {
        is_loosened = is_loosened || fits(assertions, line);
      } else if (!added.contains(test_name(line))) {
        tests.deleted.push_back(clip(test_name(line), max_name_bytes));
      }
    }
    if (is_loosened) tests.loosened.push_back(file->path);
    const auto is_new_skip = [&](const auto& line) {
      return fits(skips, line) && !removed.contains(line);
    };
    if (std::ranges::any_of(lines_of(*file, '+'), is_new_skip)) tests.skipped.push_back(file->path);
  }
}

// Else a new test would not even be built on the base, and would seem to pass there.
bool lists_a_test(const FileDiff& file, const std::vector<const FileDiff*>& tests) {
  if (!fits(build_names, name_of(file))) return false;
  const auto added = lines_of(file, '+');
  return std::ranges::any_of(tests, [&](const FileDiff* test) {
    const std::string stem = name_of(*test).substr(0, name_of(*test).rfind('.'));
    return std::ranges::any_of(added, [&](const auto& line) { return line.contains(stem); });
  });
}

}  // namespace

ChangedTests tests_of(const Change& change, const std::vector<std::string>& globs) {
  const auto is_test = [&](const FileDiff& file) {
    if (globs.empty()) {
      return !is_document(file) && std::ranges::any_of(split(file.path, '/'), [](const auto& name) {
        return fits(test_names, name);
      });
    }
    return std::ranges::any_of(globs, [&](auto& glob) { return glob_matches(glob, file.path); });
  };
  std::vector<const FileDiff*> files;
  for (const FileDiff& file : change.files) {
    if (is_test(file)) files.push_back(&file);
  }
  ChangedTests tests;
  for (const FileDiff* file : files) tests.files.push_back(file->path);
  note_weakening(files, tests);
  const bool has_tests = !std::ranges::all_of(files, [](auto* file) { return is_deleted(*file); });
  for (const FileDiff& file : change.files) {
    if (is_test(file) || lists_a_test(file, files)) {
      if (has_tests) tests.paths.push_back(file.path);
    } else if (!is_document(file)) {
      tests.has_other_code = true;
      tests.has_inline_tests |= file.path.ends_with(".rs") &&
                                std::ranges::any_of(lines_of(file, '+'), [](const auto& line) {
                                  return line.starts_with("#[") && line.ends_with("test]");
                                });
    }
  }
  return tests;
}

bool could_not_load(std::string_view output, std::string_view passing) {
  const auto signs_in = [](std::string_view text) {
    std::set<std::string_view> signs;
    for (const std::string& line : split(text, '\n')) {
      const std::string start{head(trim(line), max_line_bytes)};
      for (const char* sign : load_errors) {
        if (::fnmatch(sign, start.c_str(), 0) == 0) signs.insert(sign);
      }
    }
    return signs;
  };
  return !std::ranges::includes(signs_in(passing), signs_in(output));
}

}  // namespace superagent
