#include "workflows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::survey {
namespace {

namespace fs = std::filesystem;

constexpr auto copilot = "copilot-setup-steps";

std::vector<fs::path> workflow_files(const Project& project) {
  const auto folder = project.checkout / ".github/workflows";
  std::vector<fs::path> files;
  for (const auto& name : names_in(folder)) {
    if (name.ends_with(".yml") || name.ends_with(".yaml")) files.push_back(folder / name);
  }
  return files;
}

Words values_of(const std::string& text, const Json& workflow, const Json& job) {
  const auto reference =
      split(find_first(text, R"(\$\{\{\s*((?:matrix|env)\.[\w-]+)\s*\}\})"), '.');
  if (reference.empty()) return text.contains("${{") ? Words{} : split(text, '\n');
  const auto& key = reference.back();
  if (reference.front() == "env") {
    const auto own = string_at(member(job, "env"), key);
    return split(own.empty() ? string_at(member(workflow, "env"), key) : own, '\n');
  }
  const Json& matrix = member(member(job, "strategy"), "matrix");
  Words values;
  for (const Json& value : member(matrix, key)) {
    if (value.is_string()) values.push_back(value);
  }
  for (const Json& row : member(matrix, "include")) {
    if (const auto value = string_at(row, key); !value.empty()) values.push_back(value);
  }
  return values;
}

// The step as one command. Empty if it needs what only GitHub's runner has.
std::string command_of(const Json& step, const Json& job) {
  Words parts;
  auto folder = string_at(step, "working-directory");
  if (folder.empty())
    folder = string_at(member(member(job, "defaults"), "run"), "working-directory");
  if (!folder.empty()) parts.push_back("cd " + shell_word("./" + folder));
  for (const Json* env : {&member(job, "env"), &member(step, "env")}) {
    for (const auto& [name, value] : env->items()) {
      if (!value.is_string() || value.get<std::string>().contains("${{")) continue;
      parts.push_back("export " + shell_word(name + "=" + value.get<std::string>()));
    }
  }
  const auto script = string_at(step, "run");
  const auto shell = string_at(step, "shell");
  if (folder.contains("${{") || (!shell.empty() && shell != "bash" && shell != "sh") ||
      !find_first(script, R"((\bsudo |\bapt(-get)? |\bdocker |\$\{\{|\$\{?(GITHUB|RUNNER)_))")
           .empty()) {
    return {};
  }
  parts.push_back("bash -ec " + shell_word(std::string{trim(script)}));
  return parts.size() == 1 ? parts.front() : "(" + join(parts, " && ") + ")";
}

}  // namespace

Words action_inputs(const Project& project, std::string_view action, const char* input) {
  Words copilots;
  Words others;
  for (const auto& file : workflow_files(project)) {
    const Json workflow = read_yaml(file);
    for (const Json& job : member(workflow, "jobs")) {
      for (const Json& step : member(job, "steps")) {
        if (!string_at(step, "uses").starts_with(action)) continue;
        std::ranges::copy(values_of(string_at(member(step, "with"), input), workflow, job),
                          std::back_inserter(file.stem() == copilot ? copilots : others));
      }
    }
  }
  return copilots.empty() ? others : copilots;
}

bool workflows_mention(const Project& project, const char* pattern) {
  return std::ranges::any_of(workflow_files(project), [&](const fs::path& file) {
    return !find_first(read_text(file), pattern).empty();
  });
}

void add_copilot_steps(const Project& root, Draft& draft) {
  for (const auto& file : workflow_files(root)) {
    if (file.stem() != copilot) continue;
    const Json workflow = read_yaml(file);
    const Json& job = member(member(workflow, "jobs"), copilot);
    if (job.is_null()) {
      draft.note(fmt::format("{} is not YAML with a job `{}`, so it is not used.",
                             file.filename().string(), copilot));
    }
    for (const Json& service : member(job, "services")) {
      draft.wants_postgres |= string_at(service, "image").contains("postgres");
    }
    for (const Json& step : member(job, "steps")) {
      const std::string script{trim(string_at(step, "run"))};
      const auto command = command_of(step, job);
      if (script.empty() || (command.starts_with("bash") && draft.prepares_with(script))) continue;
      if (!command.empty()) {
        draft.prepare(root, {command});
        continue;
      }
      draft.note(fmt::format("Copilot's set-up step `{}` needs GitHub's runner, so it is left out.",
                             first_words(script, 80)));
    }
  }
}

}  // namespace superagent::survey
