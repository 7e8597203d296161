#include "snapshot_git.hpp"

#include "git.hpp"
#include "script.hpp"
#include "superagent/wire/snapshots.hpp"

namespace superagent::machine::git {
namespace {

constexpr const char* leave_script = R"(
git branch -M superagent-snapshot
rm -rf .git/logs
)";

constexpr const char* note_script = R"sh(
changed=$(git status --porcelain --untracked-files=no) || changed=unknown
[ -z "$changed" ] || { mkdir -p "${1%/*}"; : >"$1.changed"; }
)sh";

// In a copy every file looks changed until it is read, and a checkout would give it today's date.
constexpr const char* enter_script = R"sh(
git update-index -q --refresh >/dev/null || true
trunk=$(git --git-dir="$mirror" symbolic-ref HEAD)
trunk=${trunk#refs/heads/}
if git show-ref -q --verify "refs/remotes/origin/$trunk"; then
  git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$trunk"
  git update-ref "refs/heads/$trunk" "refs/remotes/origin/$trunk"
fi
git update-ref "refs/heads/$1" HEAD
git symbolic-ref HEAD "refs/heads/$1"
git update-ref -d refs/heads/superagent-snapshot
)sh";

constexpr const char* compare_script = R"sh(
hand=$1 inputs=$2 prepared=$3 commit=$4
if [ "$prepared" = "$commit" ]; then exec "$hand" compare-inputs same-commit; fi
[ ! -e "$inputs.changed" ] || exit 0
changes=/tmp/.superagent-changes
trap 'rm -f "$changes"' EXIT
git diff-tree -r -t -z --no-renames --ignore-submodules=none "$prepared" "$commit" -- >"$changes"
"$hand" compare-inputs other-commit <"$changes"
)sh";

}  // namespace

void leave_branch(WorkspaceRuntime& runtime, Done<> done) {
  run(runtime, "rename the branch", leave_script, {}, without_output(std::move(done)));
}

void note_changes(WorkspaceRuntime& runtime, Done<> done) {
  run(runtime, "examine the workspace", note_script, {wire::inputs_path},
      without_output(std::move(done)));
}

void enter_snapshot(WorkspaceRuntime& runtime, Done<> done) {
  fetch(runtime, then(done, [weak = runtime.weak_from_this(), done](const std::string&) {
          const auto alive = weak.lock();
          if (!alive) return done(closed_meanwhile());
          run(*alive, "check out the workspace", enter_script, {alive->workspace().branch},
              without_output(done));
        }));
}

void has_same_inputs(WorkspaceRuntime& runtime, const std::string& prepared,
                     const std::string& commit, Done<bool> done) {
  run(runtime, "compare the commits", compare_script,
      {wire::hand_path, wire::inputs_path, prepared, commit},
      then(done, [done](const std::string& answer) { done(answer.ends_with("same\n")); }));
}

}  // namespace superagent::machine::git
