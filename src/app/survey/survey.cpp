#include "superagent/app/survey/survey.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "draft.hpp"
#include "superagent/adapters/devcontainer/devcontainer.hpp"
#include "superagent/base/text.hpp"
#include "workflows.hpp"

namespace superagent::survey {
namespace {

namespace fs = std::filesystem;

constexpr std::array surveys{survey_node, survey_python, survey_cargo, survey_go,
                             survey_java, survey_ruby,   survey_native};

// For the system and the daemon.
constexpr std::int64_t reserved_mb = 1024;
constexpr std::int64_t most_workers = 32;

bool may_hold_a_project(const std::string& folder) {
  return find_first(folder, R"(^(\..*|docs?|examples?|samples?|tests?|bench(marks?)?|fuzz|vendor|)"
                            R"(extern(al)?|deps|third.?party|node_modules|build|target)$)")
      .empty();
}

std::int64_t memory_mb() {
  std::int64_t bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  // A container's limit, under either version of cgroups.
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    std::int64_t limit = 0;
    if (std::ifstream{file} >> limit) bytes = std::min(bytes, limit);
  }
  return bytes >> 20;
}

// Those one down, and those in the folders in which monorepos keep their projects.
Words project_folders(const fs::path& checkout) {
  Words folders;
  for (const auto& name : names_in(checkout)) {
    if (!may_hold_a_project(name) || !is_directory(checkout / name)) continue;
    folders.push_back(name);
    if (find_first(name, "^(apps|crates|libs|modules|packages|projects|services)$").empty())
      continue;
    for (const auto& inner : names_in(checkout / name)) {
      if (may_hold_a_project(inner)) folders.push_back(name + "/" + inner);
    }
  }
  return folders;
}

void survey_projects(const fs::path& checkout, Draft& draft) {
  const Project root{checkout, ""};
  const auto folders = project_folders(checkout);
  for (const auto survey : surveys) {
    // A manifest with tests speaks for the folders below it.
    const auto finds_tests = [&](const std::string& folder) {
      const auto before = draft.count_tests();
      survey({checkout, folder}, draft);
      return draft.count_tests() > before;
    };
    if (finds_tests("")) continue;
    std::string covered;
    for (const auto& folder : folders) {
      if (!folder.starts_with(covered + "/") && finds_tests(folder)) covered = folder;
    }
  }
  if (draft.count_tests() == 0) survey_make(root, draft);
  add_copilot_steps(root, draft);
  if (draft.count_tests() == 0 && draft.has_prepare()) draft.note("No tests were found.");
}

std::string devcontainer_path(const Project& root) {
  Words paths{std::begin(devcontainer::usual_paths), std::end(devcontainer::usual_paths)};
  for (const auto& name : names_in(root.path(".devcontainer"))) {
    paths.push_back(".devcontainer/" + name + "/devcontainer.json");
  }
  const auto found = std::ranges::find_if(paths, [&](const auto& path) { return root.has(path); });
  return found == paths.end() ? "" : *found;
}

// Fails if a sandbox made from it could not work.
Result<devcontainer::Plan> usable_plan(const Project& root, const std::string& path,
                                       const CheckImage& check_image) {
  auto plan = devcontainer::plan_of("workspace", path, [&](const std::string& name) {
    return root.has(name) ? std::optional{root.read(name)} : std::nullopt;
  });
  if (!plan) return plan;
  for (const auto& part : plan->unsupported) {
    if (!find_first(part, R"(feature .*\b(node|python|conda|rust|go|java|ruby)(:|@|$))").empty()) {
      return refuse(
          fmt::format("Its toolchain comes from {}, and features are not installed.", part));
    }
  }
  Words images{plan->image.name};
  for (const auto& container : plan->containers) images.push_back(container.image.name);
  for (const auto& image : images) {
    if (image.empty()) continue;
    if (auto there = check_image(image); !there) return std::unexpected{there.error()};
  }
  return plan;
}

Proposal survey_in_image(const fs::path& checkout, bool has_services, const Words& notes) {
  Draft draft;
  draft.in_image = true;
  for (const auto& note : notes) draft.note(note);
  survey_projects(checkout, draft);
  if (draft.wants_postgres && !has_services) add_postgres(draft);
  return std::move(draft).finish();
}

}  // namespace

Proposal propose_recipe(const fs::path& checkout, const CheckImage& check_image) {
  Draft draft;
  if (const auto path = devcontainer_path({checkout, ""}); !path.empty()) {
    const auto plan = usable_plan({checkout, ""}, path, check_image);
    if (plan) {
      auto note = fmt::format("Its sandboxes are made from {}.", path);
      if (!plan->unsupported.empty()) note += " Left out: " + join(plan->unsupported, "; ") + ".";
      auto proposal = survey_in_image(checkout, !plan->containers.empty(), {note});
      proposal.recipe.devcontainer = path;
      return proposal;
    }
    draft.note(
        fmt::format("This machine's programs are used in place of `devcontainer = \"{}\"`. {}",
                    path, plan.error().cause));
  }

  survey_projects(checkout, draft);
  if (const auto image = draft.wanted_image; !image.empty()) {
    const auto there =
        draft.languages.size() == 1
            ? check_image(image)
            : refuse(
                  fmt::format("It has only one of {}. Name an image that has them all.",
                              join(Words{draft.languages.begin(), draft.languages.end()}, ", ")));
    if (there) {
      auto proposal = survey_in_image(
          checkout, false,
          {draft.missing_version, fmt::format("So its sandboxes use the image {}.", image)});
      proposal.recipe.image = image;
      return proposal;
    }
    draft.note(fmt::format("`image = \"{}\"` would suit it, but is left out. {}", image,
                           there.error().cause));
  }
  if (draft.wants_postgres) add_postgres(draft);
  return std::move(draft).finish();
}

Recipe propose_registries() {
  Draft draft;
  for (const auto add : {add_npm_registries, add_pip_indexes, add_cargo_registries, add_go_proxies,
                         add_maven_repository, add_conda_channels}) {
    add(draft);
  }
  auto recipe = std::move(draft).finish().recipe;
  recipe.mounts.clear();
  return recipe;
}

int propose_max_workers(std::int64_t job_memory_mb) {
  const auto fitting = (memory_mb() - reserved_mb) / std::max<std::int64_t>(job_memory_mb, 1);
  return static_cast<int>(std::clamp<std::int64_t>(fitting, 1, most_workers));
}

}  // namespace superagent::survey
