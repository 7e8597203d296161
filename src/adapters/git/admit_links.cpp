// No published commit points to an LFS file or a submodule's commit that nobody can get.
#include <fmt/core.h>

#include <algorithm>

#include "admit.hpp"
#include "folder.hpp"
#include "held.hpp"
#include "lfs.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_pointers_bytes = std::size_t{16} << 20;

}  // namespace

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
  if (files.empty()) return check_links({});
  attempt(quarantined({"cat-file", "--batch"}),
          {.input = batch_request(files), .max_output = max_pointers_bytes},
          [this, files](const os::Exit& exit) {
            if (!exit.ok() && !exit.truncated) return finish(mirror_fault(complaint(exit)));
            const auto targets = lfs_targets(files, exit.output);
            targets ? take_lfs_objects(*targets) : finish(std::unexpected{targets.error()});
          });
}

// Only those that the commits point to, and they are searched for secrets like any other file.
void Admit::take_lfs_objects(const std::vector<NewObject>& targets) {
  auto objects = read_lfs_objects(candidate_.lfs_objects);
  if (!objects) return finish(std::unexpected{objects.error()});
  std::vector<NewObject> taken;
  std::string batch;
  for (const auto& target : targets) {
    const auto object = objects->extract(target.id);
    if (!object) continue;
    write_whole(quarantine_of(mirror_.path) / lfs_path(target.id), object.mapped());
    batch += fmt::format("{} blob {}\n{}\n", target.id, object.mapped().size(), object.mapped());
    taken.push_back(target);
  }
  if (taken.empty()) return check_links(targets);
  const auto clean = check_leaks(find_leaks(taken, batch, candidate_.secret_fixtures), {});
  if (!clean) return finish(clean);
  attempt(quarantined(read_config(head_ + ":.lfsconfig")), {},
          [this, targets](const os::Exit& exit) {
            if (!names_another_server(exit.output, remote_)) return check_links(targets);
            finish(refuse(".lfsconfig names another LFS server, to which nothing is uploaded.",
                          "Publish without the LFS files, and say in your report how to make "
                          "them."));
          });
}

void Admit::check_links(const std::vector<NewObject>& lfs_targets) {
  const auto is_at_hand = [this](const NewObject& target) {
    return std::filesystem::exists(mirror_.path / lfs_path(target.id)) ||
           std::filesystem::exists(quarantine_of(mirror_.path) / lfs_path(target.id));
  };
  Wanted wanted{.commits = {head_}, .readable = candidate_.readable, .are_a_workers = true};
  for (const auto& target : lfs_targets) {
    if (!is_at_hand(target)) wanted.commits.push_back(target.commit);
  }
  fetch_linked(std::move(wanted), [=, this](const Failures& failures) {
    for (const auto& change : gains_) {
      if (change.mode != "160000" || !failures.contains(change.path)) continue;
      return finish(refuse(failures.at(change.path),
                           "Commits that you make inside a submodule are not published."));
    }
    const auto absent = std::ranges::find_if_not(lfs_targets, is_at_hand);
    if (absent == lfs_targets.end()) return copy_next();
    finish(refuse(fmt::format("{} points to an LFS file that neither the workspace nor {} has. {}",
                              shown(absent->path), remote_.repository,
                              failures.contains("/") ? failures.at("/") : ""),
                  "Put the file itself there, commit it in place of the pointer, and publish "
                  "again."));
  });
}

void Admit::hold_lfs_objects(Step next) {
  const auto quarantine = quarantine_of(mirror_.path);
  if (!std::filesystem::exists(quarantine / "lfs")) return next();
  const auto tar = held_lfs_objects(mirror_.path, candidate_.ticket, head_);
  std::filesystem::create_directories(tar.parent_path());
  run(tar_command({"-cf", tar, "--mode=a+rX", "-C", quarantine, "lfs"}), "",
      [next = std::move(next)](const auto&) { next(); });
}

}  // namespace superagent::git
