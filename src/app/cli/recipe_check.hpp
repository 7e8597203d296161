#pragma once

#include "superagent/ports/forge.hpp"
#include "superagent/ports/machine.hpp"

// The check of a recipe, which `doctor REPO` and `setup` share.
namespace superagent::app {

struct RecipeCheck {
  enum class Verdict {
    fails,
    tests_nothing,  // It passes, also with the sources broken.
    prepares_once,  // It passes, but `prepare` cannot run again with only the listed hosts.
    passes,
  };

  Verdict verdict = Verdict::fails;
  std::string text;  // What happened, with the output that shows it.
  JobOutcome outcome;
};

// Of a check's text, one line without the output.
std::string headline(const std::string& text);

// In a fresh sandbox on the default branch. The caches that it uses go by `name`. `place` is a
// machine other than the daemon's own.
void check_recipe(Machine& machine, const std::string& name, const Checkout& checkout,
                  const Recipe& recipe, JobId job, Done<RecipeCheck> done,
                  const std::string& place = {});

}  // namespace superagent::app
