#include "recipe_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/adapters/devcontainer/devcontainer.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

using enum RecipeCheck::Verdict;

constexpr std::size_t output_bytes = 8000;

// The last step runs `test` again with every source file made a syntax error. Manifests stay whole,
// or `npm test` would fail whatever its script does.
constexpr auto script = R"sh(trap 'printf "\n%s %s\n" {mark} "$step"' EXIT
step=test; (eval {test}) || exit
step=lint; (eval {lint}) || exit
step=control
tracked() {{ git -c core.quotePath=off ls-files; }}
{{ tracked | grep -Ei '\.([ch](c|h|pp|xx)?|[cm]?[jt]sx?|py|rs|go|java|kt|scala|rb|php|cs|swift|exs?|hs|lua|p[lm]|zig|dart)$' || tracked; }} |
  while IFS= read -r file; do [ -L "$file" ] || echo ')("broken' > "$file"; done 2>/dev/null
(eval {test}) >/dev/null 2>&1 || step=done)sh";

// Takes the script's last word out of its output. Empty if it did not get to say one.
std::string take_step(std::string& output, const std::string& mark) {
  const auto start = output.rfind("\n" + mark + " ");
  if (start == std::string::npos) return {};
  const auto word = start + mark.size() + 2;
  const auto step = output.substr(word, output.find('\n', word) - word);
  output.resize(start);
  return step;
}

// What the machine said before the job began, such as which parts of a devcontainer it left out.
std::string caveats_in(std::string_view output) {
  constexpr std::string_view start = "[superagent: ";
  std::string caveats;
  while (output.starts_with(start) && output.contains("]\n")) {
    const auto end = output.find("]\n");
    caveats += fmt::format("\n{}", output.substr(start.size(), end - start.size()));
    output.remove_prefix(end + 2);
  }
  return caveats;
}

RecipeCheck judge(JobOutcome outcome, const std::string& mark, const std::string& passed) {
  const auto step = take_step(outcome.output, mark);
  // The output then says why.
  if (outcome.ending.starts_with("not run")) {
    return {fails, std::string{trim(outcome.output)}, outcome};
  }
  if (outcome.exit_code != 0) {
    const auto ending = outcome.exit_code
                            ? fmt::format("`{}` exited with {}", step == "lint" ? "lint" : "test",
                                          *outcome.exit_code)
                            : outcome.ending;
    return {
        fails,
        fmt::format("{}. The output:\n{}", trim(ending), trim(head_and_tail(outcome.output, 6000))),
        outcome};
  }
  if (step != "done") {
    return {
        tests_nothing,
        passed +
            " But it also passes with a syntax error in every source file, so it tests nothing.",
        outcome};
  }
  if (outcome.ending.empty()) return {passes, passed + caveats_in(outcome.output), outcome};
  return {
      prepares_once,
      fmt::format("{} But pull requests will be tested on that branch's dependencies, not on their "
                  "own, until `network` lists what `prepare` needs and `prepare` can run twice. "
                  "The output begins:\n{}",
                  passed, trim(head(outcome.output, 5000))),
      outcome};
}

}  // namespace

std::string headline(const std::string& text) {
  const auto end = std::min({text.find('\n'), text.find(" The output"), text.find(" Its output")});
  return first_words(text.substr(0, end), 300);
}

void check_recipe(Machine& machine, const std::string& name, const Checkout& checkout,
                  const Recipe& recipe, JobId job, Done<RecipeCheck> done,
                  const std::string& place) {
  const Workspace workspace{.ticket = TicketId{1},
                            .repository = name,
                            .mirror = checkout.mirror,
                            .branch = "agent/doctor",
                            .commit = checkout.base_commit,
                            .trusted_commit = checkout.base_commit,
                            .author_name = checkout.author_name,
                            .author_email = checkout.author_email,
                            .recipe = recipe,
                            .machine = place};
  const auto mark = random_hex(16);
  const auto command = fmt::format(script, fmt::arg("mark", mark),
                                   fmt::arg("test", devcontainer::shell_line({recipe.test})),
                                   fmt::arg("lint", devcontainer::shell_line({recipe.lint})));
  const auto passed =
      fmt::format("`{}`{} passed on {}.", recipe.test,
                  recipe.lint.empty() ? "" : " and `" + recipe.lint + "`", checkout.default_branch);
  machine.verify(workspace, {job, command, 1h, output_bytes},
                 [mark, passed, has_test = !trim(recipe.test).empty(),
                  done = std::move(done)](const Result<JobOutcome>& outcome) {
                   if (!outcome) return done(std::unexpected{outcome.error()});
                   auto check = judge(*outcome, mark, passed);
                   if (!has_test && check.verdict != fails) {
                     check = {fails, "No `test` is configured, so nothing would check a change."};
                   }
                   done(std::move(check));
                 });
}

}  // namespace superagent::app
