#include <algorithm>

#include "admit.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_searched_commits = 8;

}  // namespace

// Every version of every file is read whole, so one that a later commit removes is too.
void Admit::check_secrets() {
  inspect({"cat-file", "--batch"}, batch_request(own_objects_), [this](const std::string& batch) {
    const auto leaks = find_leaks(own_objects_, batch, candidate_.secret_fixtures);
    if (leaks.empty()) return check_lfs();
    std::string lines;
    for (const auto& leak : leaks) lines += leak.line + "\n";
    Arguments search{"grep", "--text", "-h", "--only-matching", "--fixed-strings", "-f", "-"};
    std::ranges::copy(starting_points(), std::back_inserter(search));
    attempt(quarantined(search), {.input = lines}, [this, leaks](const os::Exit& exit) {
      const auto known = split(exit.output, '\n');
      auto clean = check_leaks(leaks, {known.begin(), known.end()});
      clean ? check_lfs() : finish(clean);
    });
  });
}

// Commits of the remote. A secret that they hold is no new leak.
std::set<std::string> Admit::starting_points() const {
  const std::set<std::string> own{own_commits_.begin(), own_commits_.end()};
  std::set<std::string> points{mirror_.tip(base_)};
  for (const auto& published : {mirror_.tip(admission_.branch), candidate_.confirmed_commit}) {
    if (!published.empty()) points.insert(published);
  }
  for (const auto& commit : own_commits_) {
    for (const auto& parent : parents_.at(commit)) {
      if (!own.contains(parent) && points.size() < max_searched_commits) points.insert(parent);
    }
  }
  return points;
}

}  // namespace superagent::git
