#include <fmt/core.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "host.hpp"
#include "runtimes.hpp"
#include "superagent/base/text.hpp"

namespace superagent::survey {
namespace {

namespace xml = boost::property_tree;

// Gradle has no task that downloads what the tests need without compiling it.
constexpr auto download_task =
    "allprojects { tasks.create(\"downloadDependencies\") { doLast { project.configurations"
    ".findAll { it.canBeResolved }.each { try { it.resolve() } catch (ignored) {} } } } }";

// Empty if it is not XML.
xml::ptree read_xml(const std::string& text) {
  xml::ptree tree;
  std::istringstream input{text};
  try {
    xml::read_xml(input, tree, xml::xml_parser::trim_whitespace);
  } catch (const xml::xml_parser_error&) {
    return {};
  }
  return tree;
}

// Which repositories the operator's mirror of that id stands in for.
std::string mirrored_by(const std::string& id) {
  const auto settings = read_xml(read_text(home() / ".m2/settings.xml"));
  const xml::ptree none;
  for (const auto& [name, mirror] : settings.get_child("settings.mirrors", none)) {
    if (mirror.get("id", "") == id) return mirror.get("mirrorOf", "*");
  }
  return "*";
}

void add_jdk(const Project& project, const char* image, Draft& draft) {
  const auto chosen = variable("JAVA_HOME");
  const auto usual = real_program(chosen.empty() ? "javac" : chosen + "/bin/javac");
  const auto javac = choose_runtime(Language::java, usual, project, draft, image);
  if (draft.add_toolchain(javac)) draft.set("JAVA_HOME", javac.parent_path().parent_path());
}

// The project's wrapper, which downloads the version that it pins, or else the machine's program.
std::string build_tool(const Project& project, const std::string& program,
                       const std::string& properties, Draft& draft) {
  if (project.has(program + "w") && project.has(properties)) {
    draft.allow(find_all(boost::erase_all_copy(project.read(properties), "\\"),
                         R"(^\s*(?:distribution|wrapper)Url\s*=\s*(\S+))"));
    return "bash ./" + program + "w";
  }
  // Not `conf`: its settings.xml may hold a password.
  draft.add_toolchain(real_program(program), {"bin", "boot", "lib", "conf/logging"});
  draft.require(program);
  return program;
}

bool survey_maven(const Project& project, Draft& draft) {
  if (!project.has("pom.xml")) return false;
  add_jdk(project, "maven:3-eclipse-temurin-{}", draft);
  add_maven_repository(draft);
  const auto pom = project.read("pom.xml");
  const auto described = read_xml(pom);
  const xml::ptree none;
  for (const char* list : {"project.repositories", "project.pluginRepositories"}) {
    for (const auto& entry : described.get_child(list, none))
      draft.allow(entry.second.get("url", ""));
  }
  const auto maven = build_tool(project, "mvn", ".mvn/wrapper/maven-wrapper.properties", draft);
  draft.ignore(project, {"target"});
  // Nothing is compiled here, so that a worker can be asked to mend a broken build.
  draft.prepare(project, {maven + " -B -q --fail-never -Dmaven.main.skip -Dmaven.test.skip test"});
  draft.test(project, {maven + " -B -ntp test"});
  if (pom.contains("spotless-maven-plugin")) draft.lint(project, {maven + " -B -q spotless:check"});
  draft.wants_postgres |= pom.contains("org.postgresql");
  return true;
}

bool survey_gradle(const Project& project, Draft& draft) {
  std::string scripts;
  bool found = false;
  for (const char* name :
       {"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}) {
    found |= project.has(name);
    scripts += project.read(name) + "\n";
  }
  if (!found) return false;
  add_jdk(project, "gradle:jdk{}", draft);
  if (scripts.contains("mavenCentral()")) add_maven_repository(draft);
  draft.allow(find_all(scripts, R"(\bmaven\s*(?:\(|\{\s*(?:set)?url)[^"']*["'](http[^"']+))"));
  draft.allow(find_all(scripts, R"(^\s*url\s*(?:=?\s*uri\(|\s)\s*["'](http[^"']+))"));
  const auto gradle =
      build_tool(project, "gradle", "gradle/wrapper/gradle-wrapper.properties", draft) +
      " --no-daemon --console=plain";
  draft.ignore(project, {".gradle", "build"});
  draft.set_up(fmt::format("echo {} > ~/download.gradle", shell_word(download_task)));
  draft.prepare(project, {gradle + " -q -I ~/download.gradle downloadDependencies"});
  draft.test(project, {gradle + " test"});
  if (scripts.contains("spotless")) draft.lint(project, {gradle + " spotlessCheck"});
  draft.wants_postgres |= scripts.contains("org.postgresql");
  return true;
}

}  // namespace

// Offline, Maven names the repository or mirror that it would have asked for a missing plugin.
void add_maven_repository(Draft& draft) {
  const auto complaint = ask_all({"mvn", "-B", "--offline", "absent:absent:1:absent"});
  const auto id = find_first(complaint, R"(Cannot access ([\w.-]+) \()");
  const auto url = draft.registry(find_first(complaint, R"(Cannot access \S+ \((http\S+)\))"));
  if (url.empty() || id == "central") return;
  xml::ptree settings;
  settings.put("settings.mirrors.mirror.id", id);
  settings.put("settings.mirrors.mirror.url", url);
  settings.put("settings.mirrors.mirror.mirrorOf", mirrored_by(id));
  std::ostringstream text;
  xml::write_xml(text, settings);
  draft.set_up(fmt::format("mkdir -p ~/.m2 && echo {} > ~/.m2/settings.xml",
                           shell_word(boost::erase_all_copy(text.str(), "\n"))));
}

bool survey_java(const Project& project, Draft& draft) {
  return survey_maven(project, draft) || survey_gradle(project, draft);
}

}  // namespace superagent::survey
