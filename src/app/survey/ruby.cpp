#include "host.hpp"
#include "runtimes.hpp"

namespace superagent::survey {
namespace {

std::string test_command(const Project& project) {
  if (project.has("spec")) return "bundle exec rspec";
  if (project.has("bin/rails")) return "bundle exec rails test";
  if (project.has("Rakefile")) return "bundle exec rake test";
  return R"(bundle exec ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].each { require _1 }')";
}

bool has_ruby_tests(const std::filesystem::path& folder, int depth) {
  for (const auto& name : names_in(folder)) {
    if (name.ends_with(".rb") || (depth > 0 && has_ruby_tests(folder / name, depth - 1)))
      return true;
  }
  return false;
}

}  // namespace

bool survey_ruby(const Project& project, Draft& draft) {
  // Projects in other languages have a Gemfile for their web pages or releases.
  if (!project.has("Gemfile") ||
      !(has_ruby_tests(project.path("spec"), 2) || has_ruby_tests(project.path("test"), 2))) {
    return false;
  }
  const auto usual = ask({"ruby", "-e", "print RbConfig.ruby"});
  draft.add_toolchain(choose_runtime(Language::ruby, usual, project, draft),
                      {"bin", "lib", "include"});
  draft.require("bundle");

  const auto declared = project.read("Gemfile") + "\n" + project.read("Gemfile.lock");
  draft.allow(find_all(declared, R"(^\s*(?:source[ (]+["']|remote: )(http[^\s"']+))"));
  const auto settings = ask({"bundle", "config", "list", "--parseable"});
  for (const auto& line : find_all(settings, R"(^(mirror\.\S+=http\S+))")) {
    const auto key = line.substr(0, line.find('='));
    draft.set_up("bundle config set --global " + shell_word(without_login(key)) + " " +
                 shell_word(draft.registry(line.substr(key.size() + 1))));
  }
  draft.set("GEM_HOME", "${HOME}/.gems");
  if (!project.has("Gemfile.lock")) draft.ignore(project, {"Gemfile.lock"});
  draft.prepare(project, {"bundle install"});
  draft.test(project, {test_command(project)});
  if (project.has(".rubocop.yml") && declared.contains("rubocop")) {
    draft.lint(project, {"bundle exec rubocop"});
  }
  draft.wants_postgres |= !find_first(declared, R"(^\s*gem\s+["'](pg)["'])").empty();
  return true;
}

}  // namespace superagent::survey
