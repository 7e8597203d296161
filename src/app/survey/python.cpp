#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "host.hpp"
#include "runtimes.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::survey {
namespace {

constexpr int max_test_depth = 4;
constexpr std::array test_groups{"test", "tests", "testing", "dev"};

// Gives the interpreter's path. A venv or a shim is looked through.
std::string add_interpreter(const Project& project, Draft& draft) {
  if (draft.in_image) return "python3";
  const auto usual =
      ask({"python3", "-c", "import os, sys; print(os.path.realpath(sys._base_executable))"});
  const auto python = choose_runtime(Language::python, usual, project, draft);
  // Not the whole prefix: its pip.conf may hold a password.
  if (!draft.add_toolchain(python, {"bin", "lib", "include"})) return "/usr/bin/python3";
  return shell_word(python);
}

// The addresses in one of pip's settings, from its strongest source.
Words pip_setting(const std::string& listing, const std::string& name) {
  for (const char* section : {":env:", "install", "global"}) {
    const auto value = find_first(listing, fmt::format("^{}\\.{}='(.*)'", section, name).c_str());
    if (!value.empty()) return find_all(value, R"((?:\\n)*([^\s\\]+))");
  }
  return {};
}

// Those for running and testing, not those for documents or a GPU.
Words requirement_files(const Project& project) {
  Words names = names_in(project.path(""));
  for (const auto& name : names_in(project.path("requirements")))
    names.push_back("requirements/" + name);
  const auto listing = join(names, "\n");
  const auto usual =
      find_all(listing, R"(^((?:(?:dev|tests?)[-_])?requirements)"
                        R"((?:[-_./](?:base|common|dev|development|tests?|testing))?\.txt)$)");
  return usual.empty() ? find_all(listing, R"(^(requirements[^/]*\.txt)$)") : usual;
}

Words test_extras(const Json& manifest) {
  const auto& extras = member(member(manifest, "project"), "optional-dependencies");
  Words names;
  std::ranges::copy_if(test_groups, std::back_inserter(names),
                       [&](const char* name) { return extras.contains(name); });
  return names;
}

void add_requirements(const Json& list, Words& arguments) {
  for (const auto& item : list) {
    if (item.is_string()) arguments.push_back(shell_word(item));
  }
}

Words pip_commands(const Project& project, const Json& manifest, const Words& files, Draft& draft) {
  Words commands;
  // One at a time, since a file with hashes cannot be mixed with one without.
  for (const auto& file : files) commands.push_back("pip install -r " + shell_word(file));
  Words arguments;
  const auto extras = test_extras(manifest);
  if (manifest.contains("build-system") || project.has("setup.py")) {
    arguments = {"-e", shell_word(extras.empty() ? "." : ".[" + join(extras, ",") + "]")};
  } else {
    const auto& described = member(manifest, "project");
    add_requirements(member(described, "dependencies"), arguments);
    for (const auto& extra : extras) {
      add_requirements(member(member(described, "optional-dependencies"), extra), arguments);
    }
    if (project.has("src")) draft.set("PYTHONPATH", "src");
  }
  for (const char* group : test_groups) {
    add_requirements(member(member(manifest, "dependency-groups"), group), arguments);
  }
  if (!arguments.empty()) commands.push_back("pip install " + join(arguments, " "));
  return commands;
}

std::string make_venv(const std::string& python, const std::string& folder) {
  return fmt::format("{{ test -x {1}/bin/pip || {0} -m venv {1}; }}", python, folder);
}

// In a venv of its own, so that its dependencies do not meet the project's.
void install_tool(const std::string& python, const std::string& tool, Draft& draft) {
  draft.add_to_path("${HOME}/.local/bin");
  draft.set_up(
      fmt::format("{{ test -x ~/.local/bin/{0} || {{ {1} -m venv ~/.tools && "
                  "~/.tools/bin/pip install {0} && mkdir -p ~/.local/bin && "
                  "ln -s ~/.tools/bin/{0} ~/.local/bin; }}; }}",
                  tool, python));
}

std::string extra_options(const Json& manifest, const char* option) {
  std::string options;
  for (const auto& extra : test_extras(manifest)) options += fmt::format(" {} {}", option, extra);
  return options;
}

Words uv_commands(const Project& project, const Json& manifest, const std::string& python,
                  Draft& draft) {
  // One self-contained file, unless it is a version manager's script.
  const auto uv = real_program("uv");
  std::string magic(4, '\0');
  std::ifstream{uv}.read(magic.data(), std::ssize(magic));
  if (!draft.in_image && magic == "\177ELF" && draft.mount(uv)) {
    draft.add_to_path(uv.parent_path());
  } else {
    install_tool(python, "uv", draft);
  }
  draft.set("UV_PROJECT_ENVIRONMENT", "${HOME}/.venv");
  if (const auto index = variable("UV_DEFAULT_INDEX"); !index.empty()) {
    draft.set("UV_DEFAULT_INDEX", draft.registry(index));
  }
  draft.allow(find_all(project.read("uv.lock"), R"(\b(?:registry|url|git) = "(http[^"]+))"));
  auto command = "uv sync --frozen --inexact" + extra_options(manifest, "--extra");
  for (const char* group : test_groups) {
    if (member(manifest, "dependency-groups").contains(group))
      command.append(" --group ").append(group);
  }
  const bool is_workspace = member(member(manifest, "tool"), "uv").contains("workspace");
  return {is_workspace ? command + " --all-packages" : command};
}

Words poetry_commands(const Project& project, const Json& manifest, const std::string& python,
                      Draft& draft) {
  install_tool(python, "poetry", draft);
  draft.set("POETRY_KEYRING_ENABLED", "false");
  if (!project.has("poetry.lock")) draft.ignore(project, {"poetry.lock"});
  draft.allow(find_all(project.read("poetry.lock"), R"(^url = "(http[^"]+))"));
  return {"poetry install --no-interaction" + extra_options(manifest, "--extras")};
}

struct Tests {
  bool found = false;
  bool need_pytest = false;
};

void find_tests(const std::filesystem::path& folder, int depth, Tests& tests) {
  for (const auto& name : names_in(folder)) {
    if (tests.need_pytest) return;
    if (name.ends_with("_test.py") || (name.starts_with("test") && name.ends_with(".py"))) {
      const auto source = "\n" + read_text(folder / name);
      tests.found = true;
      tests.need_pytest = !name.starts_with("test") || source.contains("\ndef test_") ||
                          source.contains("import pytest");
    } else if (depth < max_test_depth && !name.contains('.') && name != "node_modules" &&
               !std::filesystem::exists(folder / name / "pyvenv.cfg")) {
      find_tests(folder / name, depth + 1, tests);
    }
  }
}

// Of a linter that the project has set up, and that `prepare` installs.
std::string lint_command(const Project& project, const Json& manifest, const Words& files) {
  std::string installed;
  for (const auto& file : files) installed += project.read(file) + "\n";
  const Json& extras = member(member(manifest, "project"), "optional-dependencies");
  for (const char* group : test_groups) {
    for (const Json* groups : {&extras, &member(manifest, "dependency-groups")}) {
      for (const Json& item : member(*groups, group)) {
        if (item.is_string()) installed += item.get<std::string>() + "\n";
      }
    }
  }
  if (!find_first(installed, R"(^(ruff)(?![\w-]))").empty() &&
      (project.has("ruff.toml") || project.has(".ruff.toml") ||
       member(manifest, "tool").contains("ruff"))) {
    return "ruff check";
  }
  const bool has_flake8 =
      project.has(".flake8") ||
      (project.read("setup.cfg") + project.read("tox.ini")).contains("[flake8]");
  return has_flake8 && !find_first(installed, "^(flake8)").empty() ? "flake8" : "";
}

std::string unittest_command(const Project& project) {
  if (project.has("manage.py")) return "python manage.py test";
  // Discovery does not enter a folder that is not a package.
  for (const std::string folder : {"tests", "test"}) {
    if (project.has(folder) && !project.has(folder + "/__init__.py")) {
      return "python -m unittest discover -s " + folder;
    }
  }
  return "python -m unittest discover";
}

}  // namespace

void add_pip_indexes(Draft& draft) {
  // Without python3-pip, Debian has only the wheel that it puts into each venv.
  const std::map<std::string, std::string> with_pip{
      {"PYTHONPATH",
       ask({"python3", "-c",
            "import glob, sysconfig; folder = sysconfig.get_config_var('WHEEL_PKG_DIR');"
            "print(glob.glob((folder or '/dev/null') + '/pip-*.whl')[0])"})}};
  const auto listing = ask({"python3", "-m", "pip", "config", "list"}, with_pip);
  for (const auto& [setting, name] : {std::pair{"index-url", "PIP_INDEX_URL"},
                                      {"extra-index-url", "PIP_EXTRA_INDEX_URL"},
                                      {"find-links", "PIP_FIND_LINKS"}}) {
    Words usable;
    for (const auto& place : pip_setting(listing, setting)) {
      if (place.starts_with("http")) usable.push_back(draft.registry(place));
      if (!names_in(place).empty() && draft.mount(place)) usable.push_back(place);
    }
    if (!usable.empty()) draft.set(name, join(usable, " "));
  }
  if (const auto trusted = pip_setting(listing, "trusted-host"); !trusted.empty()) {
    draft.set("PIP_TRUSTED_HOST", join(trusted, " "));
  }
  if (!pip_setting(listing, "index-url").empty()) return;
  // pip's default index keeps its files on a second host.
  draft.allow(split(ask({"python3", "-c",
                         "from pip._internal.models.index import PyPI as index;"
                         "print(index.simple_url, 'https://' + index.file_storage_domain)"},
                        with_pip),
                    ' '));
}

void add_python_tool(const std::string& tool, const Project& project, Draft& draft) {
  add_pip_indexes(draft);
  install_tool(add_interpreter(project, draft), tool, draft);
}

bool survey_python(const Project& project, Draft& draft) {
  const auto files = requirement_files(project);
  if (files.empty() && !project.has("pyproject.toml") && !project.has("setup.py") &&
      conda_file(project).empty()) {
    return false;
  }
  const auto manifest = read_toml(project.path("pyproject.toml"));
  auto declared = project.read("pyproject.toml") + "\n" + project.read("setup.py");
  for (const auto& file : files) declared += "\n" + project.read(file);

  const bool poetry = project.has("poetry.lock") || member(manifest, "tool").contains("poetry");
  const auto conda = poetry || project.has("uv.lock") ? "" : add_conda(project, draft);
  if (!conda.empty()) declared += "\n" + project.read(conda_file(project));
  const auto python = conda.empty() ? add_interpreter(project, draft) : "";
  add_pip_indexes(draft);
  draft.allow(
      find_all(declared, R"(^\s*(?:-i|-f|--(?:extra-)?index-url|--find-links)[ =]+(http\S+))"));
  draft.set("PIP_DISABLE_PIP_VERSION_CHECK", "1");
  draft.ignore(project, {"__pycache__", "*.egg-info"});
  if (conda.empty()) {
    draft.add_to_path("${HOME}/.venv/bin");
    draft.set("VIRTUAL_ENV", "${HOME}/.venv");
    draft.set_up(make_venv(python, "~/.venv"));
  } else {
    draft.prepare(project, {conda});
  }

  auto commands = project.has("uv.lock") ? uv_commands(project, manifest, python, draft)
                  : poetry               ? poetry_commands(project, manifest, python, draft)
                                         : pip_commands(project, manifest, files, draft);
  Tests tests;
  find_tests(project.path(""), 0, tests);
  const auto names = [&](const std::string& packages) {
    return !find_first(declared, (R"(^[^#]*\b()" + packages + R"()\b)").c_str()).empty();
  };
  if (tests.found && (tests.need_pytest || names("pytest") || project.has("pytest.ini"))) {
    // Asks no index if the project's own dependencies brought it.
    commands.emplace_back(project.has("uv.lock") ? "uv pip install pytest" : "pip install pytest");
    draft.test(project, {"python -m pytest"});
  } else if (tests.found) {
    draft.test(project, {unittest_command(project)});
  }
  draft.prepare(project, commands);
  if (const auto lint = lint_command(project, manifest, files); !lint.empty()) {
    draft.lint(project, {lint});
  }
  draft.wants_postgres |= names("psycopg2?|asyncpg|pg8000|aiopg");
  return true;
}

}  // namespace superagent::survey
