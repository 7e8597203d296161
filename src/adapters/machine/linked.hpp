#pragma once

#include "workspace_runtime.hpp"

namespace superagent::machine::git {

// For sh. `switch_to COMMIT OPTION...` checks out, and takes away the submodules that COMMIT lacks.
inline constexpr const char* switch_function = R"sh(
switch_to() (
  commit=$1
  shift
  [ ! -f .gitmodules ] ||
    git -c core.quotePath=false diff-tree -r --ignore-submodules=none --diff-filter=DT HEAD "$commit" |
    sed -n 's/^:160000[^\t]*\t//p' | xargs -r -d '\n' rm -rf --
  git checkout -q -f "$@" "$commit" --
)
)sh";

enum class Filling {
  exactly,      // Submodules move to the commits that the index names.
  as_before,    // The same, but it fails if something that was missing is there now.
  only_missing  // For a workspace that a worker has had.
};

// Checks out submodules and LFS files, and gives a line for each thing that is still missing.
void fill_in(WorkspaceRuntime& runtime, Filling filling, Done<std::string> done);

}  // namespace superagent::machine::git
