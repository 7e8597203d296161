#include <algorithm>

#include "admit.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_searched_commits = 8;
constexpr std::size_t max_pointers_bytes = std::size_t{16} << 20;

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

void Admit::check_lfs() {
  std::vector<NewObject> files;
  std::ranges::copy_if(own_objects_, std::back_inserter(files),
                       [](const NewObject& object) { return !object.path.empty(); });
  // A file that was moved or copied is no new object.
  for (const auto& change : gains_) {
    if (change.mode.starts_with("100")) files.push_back({change.id, head_, change.path});
  }
  std::string paths;
  for (const auto& file : files) paths += file.path + '\0';
  inspect({"read-tree", head_}, "", [=, this](const auto&) {
    inspect({"check-attr", "--cached", "--stdin", "-z", "filter"}, paths,
            [=, this](const std::string& attributes) {
              check_lfs_files(lfs_files(files, attributes));
            });
  });
}

void Admit::check_lfs_files(const std::vector<NewObject>& files) {
  if (files.empty()) return copy_next();
  attempt(quarantined({"cat-file", "--batch"}),
          {.input = batch_request(files), .max_output = max_pointers_bytes},
          [this, files](const os::Exit& exit) {
            if (!exit.ok() && !exit.truncated) return finish(mirror_fault(complaint(exit)));
            auto clean = check_pointers(files, exit.output);
            clean ? copy_next() : finish(clean);
          });
}

}  // namespace superagent::git
