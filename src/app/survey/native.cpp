// The build systems of C and C++, and Make for anything.
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "draft.hpp"
#include "host.hpp"

namespace superagent::survey {
namespace {

// More compilers at once could pass a job's memory limit.
constexpr unsigned max_compilers = 4;

std::string compilers() {
  return std::to_string(std::clamp(std::thread::hardware_concurrency(), 1U, max_compilers));
}

std::string build_folder(const Project& project) {
  auto name = project.folder.empty() ? "build" : "build-" + project.folder;
  std::ranges::replace(name, '/', '-');
  return "~/" + shell_word(name);
}

// With the files of the same name in the folders that hold tests.
std::string read_with_tests(const Project& project, const std::string& name) {
  return project.read(name) + "\n" + project.read("test/" + name) + "\n" +
         project.read("tests/" + name);
}

std::string makefile_of(const Project& project) {
  return project.read("GNUmakefile") + project.read("makefile") + project.read("Makefile");
}

std::string make_target(const Project& project, const std::string& names) {
  return find_first(makefile_of(project), fmt::format(R"(^({})\s*:(?!=))", names).c_str());
}

bool survey_cmake(const Project& project, Draft& draft) {
  if (find_first(project.read("CMakeLists.txt"), R"(^\s*(project)\s*\()").empty()) return false;
  const auto lists = read_with_tests(project, "CMakeLists.txt");
  const auto answer =
      ask({"cmake", "-P", "/dev/stdin"}, {}, "execute_process(COMMAND echo ${CMAKE_COMMAND})");
  draft.add_toolchain(answer, {"bin", "lib", "share"});
  if (!draft.in_image && !draft.sees(real_program("make")) && draft.sees(real_program("ninja"))) {
    draft.set("CMAKE_GENERATOR", "Ninja");
  }
  draft.set("CMAKE_BUILD_PARALLEL_LEVEL", compilers());

  const auto build = build_folder(project);
  std::string configure = "cmake -S . -B " + build;
  for (const auto& option :
       find_all(lists, R"(^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_TEST(?:S|ING)?)\s)")) {
    configure += " -D" + option + "=ON";
  }
  // Configuring is when CMake downloads dependencies.
  draft.prepare(project, {configure});
  draft.allow(find_all(lists, R"(\b(?:GIT_REPOSITORY|URL)\s+"?(http[^\s")]+))"));
  Words test{"cmake --build " + build};
  if (!find_first(lists, R"(^[^#]*\b(enable_testing|CTest)\b)").empty()) {
    test.push_back("ctest --test-dir " + build + " --output-on-failure --no-tests=error");
  } else {
    for (const auto& name : find_all(lists, R"(^\s*add_executable\s*\(\s*([\w-]*test[\w-]*)\s)")) {
      test.push_back(fmt::format("\"$(find {} -type f -name {})\"", build, name));
    }
  }
  if (test.size() == 1) draft.note("No tests were found in CMakeLists.txt, so `test` only builds.");
  draft.test(project, test);
  draft.wants_postgres |= !find_first(lists, R"(^[^#]*\b(PostgreSQL|libpq|(lib)?pqxx)\b)").empty();
  return true;
}

bool survey_meson(const Project& project, Draft& draft) {
  if (find_first(project.read("meson.build"), R"(^\s*(project)\s*\()").empty()) return false;
  for (const char* tool : {"meson", "ninja"}) {
    if (draft.in_image || !draft.sees(real_program(tool))) add_python_tool(tool, project, draft);
  }
  for (const auto& name : names_in(project.path("subprojects"))) {
    draft.allow(find_all(project.read("subprojects/" + name), R"(^\w*url\s*=\s*(http\S+))"));
  }
  const auto build = build_folder(project);
  draft.prepare(project, {fmt::format("{{ test -f {0}/build.ninja || meson setup {0}; }}", build)});
  draft.test(project, {fmt::format("meson compile -C {} -j {}", build, compilers()),
                       "meson test -C " + build + " --print-errorlogs"});
  return true;
}

bool survey_autotools(const Project& project, Draft& draft) {
  if (!project.has("configure.ac") && !project.has("configure.in")) return false;
  Words commands{"./configure"};
  if (!project.has("configure")) {
    draft.require("autoreconf");
    commands.insert(commands.begin(), project.has("autogen.sh") ? "NOCONFIGURE=1 bash ./autogen.sh"
                                                                : "autoreconf --install");
  }
  draft.prepare(project, commands);
  const bool has_check =
      project.has("Makefile.am") || find_first(project.read("Makefile.in"), "^(test):").empty();
  draft.test(project, {"make -j " + compilers(), has_check ? "make check VERBOSE=1" : "make test"});
  return true;
}

}  // namespace

bool survey_native(const Project& project, Draft& draft) {
  return survey_cmake(project, draft) || survey_meson(project, draft) ||
         survey_autotools(project, draft);
}

void survey_make(const Project& project, Draft& draft) {
  const auto target = make_target(project, "tests?|check");
  if (target.empty()) return;
  draft.require("make");
  // Beside a manifest, the default target is as likely to release as to build.
  const bool builds = !draft.has_prepare() && !make_target(project, "all").empty();
  draft.test(project, {(builds ? "make all " : "make ") + target});
  if (!draft.has_lint() && !make_target(project, "lint").empty())
    draft.lint(project, {"make lint"});
}

}  // namespace superagent::survey
