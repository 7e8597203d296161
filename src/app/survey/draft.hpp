#pragma once

#include <set>

#include "project.hpp"
#include "superagent/app/survey/survey.hpp"

namespace superagent::survey {

// One word for the shell.
std::string shell_word(const std::string& word);
// Without user, password and query.
std::string without_login(const std::string& url);
// The entry of `network` that lets jobs reach `url`. Empty unless it is http(s), perhaps after a
// prefix such as "sparse+".
std::string network_entry(const std::string& url);

// A recipe in the making, to which each kind of project adds its part.
class Draft {
 public:
  void prepare(const Project& project, const Words& commands);
  void test(const Project& project, const Words& commands);
  void lint(const Project& project, const Words& commands);
  // A step of `prepare` that comes before every project's.
  void set_up(const std::string& command);
  // Keeps what the commands leave in the tree out of `git status`.
  void ignore(const Project& project, const Words& patterns);

  bool prepares_with(const std::string& command) const;
  bool has_prepare() const { return !prepare_.empty(); }
  bool has_lint() const { return !lint_.empty(); }
  std::size_t count_tests() const { return test_.size(); }

  // For the operator.
  void note(const std::string& text);
  // Notes it if sandboxes would not find the program.
  void require(const std::string& program);

  void set(const std::string& name, const std::string& value) { recipe_.env[name] = value; }
  void add_service(Service service) { recipe_.services.push_back(std::move(service)); }

  void allow(const std::string& url);
  void allow(const Words& urls);
  // Allows a registry, and gives its address as it may be written down.
  std::string registry(const std::string& url);

  // Says whether sandboxes now see `path`. They never get a home or a folder of credentials.
  bool mount(const std::filesystem::path& path);
  bool sees(const std::filesystem::path& path) const;
  // Mounts these parts of the folder above `program`'s, or all of it if none is named, and puts
  // `program` in PATH.
  bool add_toolchain(const std::filesystem::path& program, const Words& parts = {});
  void add_to_path(const std::string& folder);

  Proposal finish() &&;

  bool in_image = false;  // So this machine's programs are of no use.
  bool wants_postgres = false;
  std::set<std::string> languages;
  std::string missing_version;  // The note on the first that this machine lacks.
  std::string wanted_image;     // Has that version.

 private:
  Recipe recipe_;
  Words set_up_;
  Words prepare_;
  Words test_;
  Words lint_;
  Words notes_;
  Words path_;
  std::set<std::string> ignored_;
  std::set<std::string> hosts_;
};

// Each adds nothing, and says so, unless the project is of its kind.
bool survey_node(const Project& project, Draft& draft);
bool survey_python(const Project& project, Draft& draft);
bool survey_cargo(const Project& project, Draft& draft);
bool survey_go(const Project& project, Draft& draft);
bool survey_java(const Project& project, Draft& draft);
bool survey_ruby(const Project& project, Draft& draft);
bool survey_native(const Project& project, Draft& draft);
// For a repository in which no other kind has found tests.
void survey_make(const Project& project, Draft& draft);

// Each has sandboxes use the registries that this machine does.
void add_npm_registries(Draft& draft);
void add_pip_indexes(Draft& draft);
void add_cargo_registries(Draft& draft);
void add_go_proxies(Draft& draft);
void add_maven_repository(Draft& draft);
void add_conda_channels(Draft& draft);

// Has `prepare` install a program from pip's index.
void add_python_tool(const std::string& tool, const Project& project, Draft& draft);

// The name of the project's conda environment file. Empty if it has none.
std::string conda_file(const Project& project);
// Gives the command that builds that environment. Empty if there is none, or no conda.
std::string add_conda(const Project& project, Draft& draft);

// Adds nothing unless a server is installed.
void add_postgres(Draft& draft);

}  // namespace superagent::survey
